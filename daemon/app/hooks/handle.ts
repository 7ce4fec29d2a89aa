import { resolve } from "node:path";
import { ignoring } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import type { HookAnswer, HookEvent, HookEventOf } from "../../../shared/protocol/hooks";
import type { ParsedParams } from "../../../shared/protocol/methods";
import { HOOK_MARK } from "../../../shared/text";
import { commandsIn, type SimpleCommand } from "../../base/shell/commands";
import { withinDeadline } from "../../base/support/deadline";
import type { HookedAgent } from "../../state/agents/agent";
import { toToolCall } from "../../state/agents/identify";
import { type Registry, withRegistry } from "../../state/agents/registry";
import { type Call, getCallerEnvironment, toAuthor } from "../../state/context/call";
import { updateJournal } from "../../state/journal/settle";
import { findPauseEnd } from "../../state/operator/pause";
import { UNUSABLE_LEDGER } from "../../storage/ledger/damage";
import { beginAction } from "./actions";
import { findBoundaries } from "./boundaries";
import { briefAgent } from "./briefing";
import { addConflictNews } from "./conflict-news";
import { type Denial, findReadDenial, findShellDenial, findWriteDenial } from "./denials";
import { handleEdit } from "./edit";
import { resumeAtTurnBounds, withWayCleared } from "./full-audit";
import { type Hook, toHook, withSession } from "./hook";
import { handlePlanModeExit } from "./plan-mode";
import { listReachedRoots, recordFirstCommand } from "./reach";
import { addRemovedWorkNews } from "./removed-work";
import { applyShellEnd, beginShell } from "./shell";
import { stopKnowingLosses } from "./stop-losses";
import { applyPrompt, applyStart, applyTasks, endConversation } from "./tasks";
import { beginWatch, endWatches } from "./watch-upstream";
import { addSetupNews, tendWorktree } from "./worktree-setup";

/** A command this short cannot run out of time or stack, so it is read without the cost of a deadline. */
const PLAIN_COMMAND_LENGTH = 250;

interface ShellReading {
  commands: SimpleCommand[];
  denial: Denial | undefined;
}

/** Handles one event of an agent's, from any host, and returns what the agent and the person are told. */
export async function handleHook(call: Call, params: ParsedParams<"hooks.event">): Promise<HookAnswer> {
  const hook = toHook(call, params);
  await endWatches(hook, params.event);
  await tendWorktree(hook, params.event);
  const answer = await addSetupNews(hook, await answerEvent(hook, params.event));
  const { refusal, question, context, warning } = await addConflictNews(hook, params.event, answer);
  if (refusal === undefined || question !== undefined) await beginWatch(hook, params.event);
  await resumeAtTurnBounds(hook, params.event);
  const addMark = (text: string | undefined): string | undefined => text && `${HOOK_MARK} ${text}`;
  return {
    refusal: addMark(refusal),
    question: addMark(question),
    context: addMark(context),
    warning: addMark(warning),
    ...(hook.reaches?.length ? { reaches: hook.reaches } : {}),
  };
}

async function answerEvent(hook: Hook, event: HookEvent): Promise<HookAnswer> {
  const renewAgent = (): Promise<HookAnswer> => withSession(hook, () => undefined);
  const denyAccess = (find: typeof findReadDenial, paths: string[]): Promise<HookAnswer | undefined> => {
    const named = paths.map((path) => ({ path: resolve(hook.cwd, path), isGlob: false }));
    return enforceDenial(hook, find(findBoundaries(hook.services), named));
  };
  switch (event.kind) {
    case "start":
      if (event.task || event.resumed)
        await withSession({ ...hook, canTell: false }, (registry, agent) => applyStart(registry, agent, event));
      return briefAgent(hook).finally(() => warmUpJournal(hook));
    case "prompt":
      return withSession(hook, (registry, agent) => applyPrompt(registry, agent, event));
    case "tasks":
      return withSession(hook, (registry, agent) => applyTasks(registry, agent, event));
    case "edit":
      if (event.phase !== "before") return handleEdit(hook, event);
      return (await denyAccess(findWriteDenial, event.paths)) ?? withWayCleared(hook, () => handleEdit(hook, event));
    case "shell":
      return event.phase === "before" ? handleShellStart(hook, event) : handleShellEnd(hook, event);
    case "read":
      return (await denyAccess(findReadDenial, event.paths)) ?? renewAgent();
    case "mcp":
      return withSession(hook, (registry, agent) => announceToolCall(registry, agent, event));
    case "plan":
      return handlePlanModeExit(hook, event);
    case "stop":
      return addRemovedWorkNews(hook, await stopKnowingLosses(hook, event));
    case "end":
      await scanForBackgroundWork(hook);
      return withSession({ ...hook, canTell: false }, endConversation);
    case "activity":
      return renewAgent();
  }
}

/** The first scan of a large workspace takes seconds, which the agent now spends on its first thought. */
function warmUpJournal({ services }: Hook): void {
  if (services.daemon)
    updateJournal(services, {}).catch((error) => services.log.warn({ err: error }, "changes not journalled"));
}

/** Journals what the agent's commands have changed since it stopped. An end has little time, so it scans only for that. */
async function scanForBackgroundWork({ services, agent = "" }: Hook): Promise<void> {
  const hasCommands = await withRegistry(services, ({ roster }) =>
    roster.agents.get(agent)?.session?.actions.some(({ isBackground, mayWrite }) => isBackground && mayWrite),
  );
  if (hasCommands) await updateJournal(services, {});
}

async function handleShellStart(hook: Hook, event: HookEventOf<"shell">): Promise<HookAnswer> {
  const { command } = event;
  const letThrough = async (which: string): Promise<HookAnswer> => ({
    ...(await beginShell(hook, event, [])),
    warning: `a shell command ${which} was let through unread`,
  });
  if (command.length > LIMITS.shellCommandBytes) return letThrough(`of over ${LIMITS.shellCommandBytes} characters`);
  const reading = readShellLine(hook, command);
  if (!reading) return letThrough(`that is nested too deep, or takes over ${LIMITS.shellReadingMs} ms to read,`);
  hook.reaches = listReachedRoots(hook.services.workspace, reading.commands);
  return (await enforceDenial(hook, reading.denial)) ?? beginShell(hook, event, reading.commands);
}

function handleShellEnd(hook: Hook, event: HookEventOf<"shell">): Promise<HookAnswer> {
  if (event.isUnseen) return withSession(hook, recordFirstCommand);
  // It may have made a worktree, and gone on to work there.
  if (/\bworktree\b/.test(event.command))
    hook.reaches = listReachedRoots(hook.services.workspace, readShellLine(hook, event.command)?.commands ?? []);
  return withSession(hook, (registry, agent) => applyShellEnd(registry, agent, event));
}

/** Returns the line's commands and what denies it, or undefined if it cannot be read in time. */
export function readShellLine(hook: Hook, line: string): ShellReading | undefined {
  const boundaries = findBoundaries(hook.services);
  const read = (): ShellReading => {
    const commands = commandsIn(line, hook.cwd, getCallerEnvironment(hook.call));
    return { commands, denial: findShellDenial(boundaries, line, commands) };
  };
  return line.length <= PLAIN_COMMAND_LENGTH ? read() : withinDeadline(LIMITS.shellReadingMs, read);
}

export function announceToolCall(registry: Registry, agent: HookedAgent, event: HookEventOf<"mcp">): undefined {
  const calls = [toToolCall(event.tool, event.input)];
  const startedMs = registry.now.wallMs;
  const key = `mcp ${calls}`;
  beginAction(registry, agent, { kind: "mcp", key, startedMs, mayWrite: false, writes: [], names: [], calls });
}

/** Records the denial and returns it as a refusal, unless the hooks are paused. */
async function enforceDenial(hook: Hook, denial: Denial | undefined): Promise<HookAnswer | undefined> {
  if (!denial) return undefined;
  const { ledger } = hook.services;
  if (ignoring(UNUSABLE_LEDGER, () => findPauseEnd(ledger.state()))) return undefined;
  // The denial stands even if the ledger cannot take the record.
  await withSession({ ...hook, canTell: false }, ({ writer }) => {
    const data = { action: denial.action, cause: "hook" };
    writer.append({ type: "operator.refused", actor: toAuthor(hook.call.caller), data });
    return { refusal: denial.reason };
  }).catch(() => {});
  return { refusal: denial.reason };
}
