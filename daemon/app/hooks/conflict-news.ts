// Tells an agent, once, that its edit conflicts with another worktree. It never refuses anything.

import { listCheckoutTops } from "../../../shared/location/checkouts";
import type { HookAnswer, HookEvent } from "../../../shared/protocol/hooks";
import { nameSome, oneLine } from "../../../shared/text";
import type { HookedAgent, ToldConflict } from "../../state/agents/agent";
import { findTurnOwner } from "../../state/agents/family";
import { type Registry, withRegistry } from "../../state/agents/registry";
import { withWorkspace } from "../../state/context/other-workspace";
import type { Services } from "../../state/context/services";
import { selectChanges } from "../../state/journal/read";
import { DryLedger } from "../../storage/ledger/dry-ledger";
import { toText } from "../../storage/workspace/names";
import type { Checkout } from "../../workflow/worktrees/checkouts";
import { type Compared, compareEdits } from "../../workflow/worktrees/edit-conflicts";
import type { Hook } from "./hook";
import { joinAnswers } from "./news";

/** The agent waits for this, so a comparison that takes longer is tried once more at the next step, and then dropped. */
const DEADLINE_MS = 3000;
const QUIET_EVENTS: HookEvent["kind"][] = ["start", "stop", "end", "plan"];
const ADVICE =
  "Nothing is blocked. If you can, keep clear of the lines that changed there; otherwise say so when you finish. `plan-auditor worktrees list` shows every conflict.";

interface Edits {
  edited: string[];
  told: ToldConflict[];
  /** Where in the journal they begin, unless this is their second try. */
  retryFrom: number | undefined;
}

export async function addConflictNews(hook: Hook, event: HookEvent, answer: HookAnswer): Promise<HookAnswer> {
  const { services, agent, canTell } = hook;
  const mayTell = canTell && answer.refusal === undefined && !QUIET_EVENTS.includes(event.kind);
  if (!mayTell || agent === undefined || services.ledger instanceof DryLedger) return answer;
  try {
    if (listCheckoutTops(services.workspace.root).length < 2) return answer;
    return joinAnswers(answer, { context: await describeNewConflicts(services, agent) });
  } catch (error) {
    // The answer matters more than the news.
    services.log.warn({ err: error }, "edits not compared with the other worktrees");
    return answer;
  }
}

async function describeNewConflicts(services: Services, id: string): Promise<string | undefined> {
  const work = await withRegistry(services, (registry) => takeEdits(registry, id));
  if (!work) return undefined;
  const compared = await compareEdits(services.workspace, work, AbortSignal.timeout(DEADLINE_MS)).catch(
    async (error) => {
      if (work.retryFrom !== undefined) await withRegistry(services, (registry) => putEditsBack(registry, id, work));
      throw error;
    },
  );
  if (compared.length === 0) return undefined;
  const news = await withRegistry(services, (registry) => noteConflicts(registry, id, compared));
  const lines: string[] = [];
  for (const { other, files } of news)
    if (other) lines.push(describeConflict(other, files, await listWorkers(services, other)));
  return lines.length > 0 ? [...lines, ADVICE].join("\n") : undefined;
}

/** Returns the files that the agent has changed since it was last asked. */
function takeEdits(registry: Registry, id: string): Edits | undefined {
  const owner = findOwner(registry, id);
  if (!owner) return undefined;
  const { journalId = 0, told = [], hasFailed } = owner.session.compared ?? {};
  const changes = selectChanges(registry.journal, { agents: [owner.id], afterId: journalId });
  const last = changes.at(-1);
  if (last) {
    owner.session.compared = { journalId: last.id, told };
    registry.roster.save(owner);
  }
  const retryFrom = last && !hasFailed ? journalId : undefined;
  return { edited: [...new Set(changes.map(({ path }) => path))], told, retryFrom };
}

function putEditsBack(registry: Registry, id: string, { retryFrom = 0 }: Edits): void {
  const owner = findOwner(registry, id);
  if (!owner?.session.compared) return;
  Object.assign(owner.session.compared, { journalId: retryFrom, hasFailed: true });
  registry.roster.save(owner);
}

/** Stores the conflicts as they stand, and returns those that the agent has not been told of. */
function noteConflicts(registry: Registry, id: string, compared: Compared[]): Compared[] {
  const owner = findOwner(registry, id);
  if (!owner) return [];
  const { journalId = 0, told = [] } = owner.session.compared ?? {};
  const kept = told.filter(({ top }) => !compared.some((each) => each.top === top));
  const lasting = compared.flatMap(({ top, files, stamp }) => (files.length > 0 ? { top, files, stamp } : []));
  owner.session.compared = { journalId, told: [...kept, ...lasting] };
  registry.roster.save(owner);
  return compared.flatMap((each) => {
    const files = each.files.filter((file) => !told.some((old) => old.top === each.top && old.files.includes(file)));
    return files.length > 0 ? { ...each, files } : [];
  });
}

/** The journal has a subagent's changes as its parent's. */
function findOwner({ roster }: Registry, id: string): HookedAgent | undefined {
  const agent = roster.agents.get(id);
  return agent?.session && findTurnOwner(roster, agent as HookedAgent);
}

async function listWorkers(services: Services, { root }: Checkout): Promise<string[]> {
  const listAround = (registry: Registry): string[] =>
    [...registry.roster.agents.keys()].filter((id) => registry.isAround(id));
  return (await withWorkspace(services, root, (there) => withRegistry(there, listAround)).catch(() => undefined)) ?? [];
}

function describeConflict({ name, branch, top }: Checkout, files: string[], agents: string[]): string {
  const paths = nameSome(files.map((file) => oneLine(toText(file), 200)));
  const place = oneLine(`${name} (${branch ? `branch ${branch}` : "detached HEAD"}, at ${top})`, 500);
  const who = agents.length === 0 ? "No agent works there now" : `At work there: ${nameSome(agents)}`;
  return `Your change to ${paths} conflicts with the worktree ${place}, so git cannot merge the two. ${who}.`;
}
