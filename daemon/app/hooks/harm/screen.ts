// Denies a shell line that would destroy another's work, and saves what it would discard where the journal cannot.
import { LIMITS } from "../../../../shared/limits";
import type { HookAnswer } from "../../../../shared/protocol/hooks";
import type { SimpleCommand } from "../../../base/shell/commands";
import { predictEffects } from "../../../rules/effects/predict";
import type { HookedAgent } from "../../../state/agents/agent";
import { findAnsweringAgent } from "../../../state/agents/family";
import { OverlapSearch, toConflicts } from "../../../state/agents/overlaps";
import { resolveFileClaims } from "../../../state/agents/paths";
import { type Registry, withRegistry } from "../../../state/agents/registry";
import type { Services } from "../../../state/context/services";
import { toRestoreCommand } from "../../../state/journal/losses";
import { describeWork } from "../../../state/journal/report-losses";
import { listUncommitted } from "../../../state/journal/uncommitted";
import { findPauseEnd } from "../../../state/operator/pause";
import { DryLedger } from "../../../storage/ledger/dry-ledger";
import { describeAgent, describeHolders } from "../holders";
import { findCaller, type Hook, recordDenial } from "../hook";
import { joinAnswers } from "../news";
import { awaitAnswer, mayAsk, toQuestion } from "../questions";
import { isJudgedElsewhere } from "../reach";
import { listAnnouncedCalls } from "../shell-rules";
import { judgeLine, type LineVerdict } from "./judge-line";
import { saveFiles } from "./save";
import { readTouchedFiles } from "./stakes";

/** Call it once the journal is up to date, and the line's action, named by `key`, has begun. */
export async function screenLine(hook: Hook, key: string, commands: SimpleCommand[]): Promise<HookAnswer> {
  const { services, agent: caller } = hook;
  const { root } = services.workspace;
  const { known, author, caution } = await withRegistry(services, (registry) => {
    const agent = findCaller(registry, hook);
    const head = agent && findAnsweringAgent(registry.roster, agent);
    return {
      known: { root, uncommitted: listUncommitted(registry.journal.db) },
      author: head?.id,
      caution: agent ? warnOfHeldFiles(registry, agent, key) : {},
    };
  });
  const prediction = await predictEffects(commands, known);
  const paths = prediction.commands
    .flatMap(({ files }) => files.map(({ path }) => path))
    .filter((path) => !isJudgedElsewhere(services.workspace, hook.reaches, path));
  if (paths.length === 0) return caution;
  const files = await readTouchedFiles(services, { caller, author }, paths);
  const verdict = await withRegistry(services, (registry): LineVerdict => {
    const nameAgent = (id: string): string => {
      const agent = registry.roster.agents.get(id);
      const isWorking = agent && (findAnsweringAgent(registry.roster, agent).session?.turn.isOpen ?? true);
      return isWorking ? describeAgent(registry, agent) : `agent ${id}`;
    };
    const sharesFiles = services.readModeOrDefault() === "parallel-warn";
    const found = judgeLine({ root, commands: prediction.commands, files, sharesFiles, describeAgent: nameAgent });
    if (found.refusal === undefined || findPauseEnd(registry.writer.state)) return { ...found, refusal: undefined };
    // Our own commands would run as the person's, since nothing shows that the line has begun.
    const callsUs = listAnnouncedCalls(commands).length > 0;
    if (found.harm && mayAsk(hook) && !callsUs) return found;
    cancelAction(hook, registry, key, found.refusal);
    return { ...found, harm: undefined };
  });
  if (verdict.refusal !== undefined && verdict.harm) {
    if (verdict.toSave.length > 0) await saveFiles(hook, key, verdict.toSave);
    await holdBackAction(hook, key, verdict.harm.paths);
    return { refusal: verdict.refusal, question: toQuestion(verdict.harm.text) };
  }
  if (verdict.refusal !== undefined) return { refusal: verdict.refusal };
  if (caller === undefined || services.ledger instanceof DryLedger) return caution;
  if (verdict.toSave.length > 0) await saveFiles(hook, key, verdict.toSave);
  return joinAnswers(caution, describeDiscarding(services, author ?? caller, verdict.reported));
}

/** Warns of a write that is not denied, such as of a new file in a folder that another agent holds. */
function warnOfHeldFiles(registry: Registry, agent: HookedAgent, key: string): HookAnswer {
  const paths = agent.session.actions.findLast((action) => action.key === key)?.writes ?? [];
  const claims = resolveFileClaims(registry.workspace, registry.workspace.root, paths);
  const conflicts = toConflicts(agent.id, new OverlapSearch(registry).findHeldOverlaps(agent.id, claims));
  if (conflicts.length === 0) return {};
  return {
    context: `${describeHolders(registry, conflicts)} Changing it is a breach, and is reported to that agent and the person.`,
  };
}

/** A denied command never ends, and must not be blamed for what changes next. */
function cancelAction(hook: Hook, registry: Registry, key: string, refusal: string): void {
  const agent = findCaller(registry, hook);
  if (!agent) return;
  const { session } = agent;
  session.denied = session.actions.findLast((action) => action.key === key);
  session.actions = session.actions.filter((action) => action !== session.denied);
  registry.roster.save(agent);
  recordDenial(hook, registry, agent, refusal);
}

function holdBackAction(hook: Hook, key: string, harmed: string[]): Promise<void> {
  return withRegistry(hook.services, (registry) => {
    const agent = findCaller(registry, hook);
    const action = agent?.session.actions.findLast((open) => open.key === key);
    if (!agent || !action) return;
    agent.session.actions = agent.session.actions.filter((open) => open !== action);
    const writes = [...new Set([...action.writes, ...harmed])].slice(0, LIMITS.shellPaths);
    awaitAnswer(registry, agent, { ...action, writes });
  });
}

function describeDiscarding(
  { clock }: Services,
  author: string,
  { owners, paths }: LineVerdict["reported"],
): HookAnswer {
  if (paths.length === 0) return {};
  const news = `takes ${describeWork(owners, paths)} off the disk. If it stays away, this puts it back: ${toRestoreCommand(owners, clock.now().wallMs)}`;
  return { context: `This command ${news}`, warning: `a command of agent ${author} ${news}` };
}
