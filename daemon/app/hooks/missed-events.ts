// Events that a hook could not write to the ledger. Each waits in a file, and the next call replays it first.
import { existsSync, mkdirSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { hasCode, isSystemError, UserError } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import type { Caller } from "../../../shared/protocol/messages";
import type { ParsedParams } from "../../../shared/protocol/methods";
import { readJsonCache, writeCache } from "../../base/support/files";
import type { HookedAgent } from "../../state/agents/agent";
import { Registry } from "../../state/agents/registry";
import type { Moment } from "../../state/context/clock";
import type { Services } from "../../state/context/services";
import { UNUSABLE_LEDGER } from "../../storage/ledger/damage";
import type { LedgerWriter } from "../../storage/ledger/ledger";
import { applyEdit } from "./edit";
import { announceToolCall, readShellLine } from "./handle";
import { enrolAgent, type Hook, toHook } from "./hook";
import { applyShellEnd, applyShellStart } from "./shell";
import { applyPrompt, applyStart, applyTasks, endConversation, endSubagent } from "./tasks";
import { interruptTurn } from "./turn";

/** The ledger can be read, and not written: it is locked, its disk is full, or only the daemon has its key. */
export const UNWRITABLE_LEDGER = ["state_unavailable", "key_mismatch"];

/** The variables that are saved with an event. The rest of an agent's environment may hold secrets. */
const KEPT_VARIABLES = /^(HOME|PLAN_AUDITOR_(TASK_ID|PLAN_NAME)|LEGATO_(TASK_ID|PLAN_NAME))$/;

interface MissedEvent {
  at: Moment;
  caller: Caller;
  params: ParsedParams<"hooks.event">;
}

/** Returns the files of the missed events, oldest first. */
export function listMissedEvents(services: Services): string[] {
  const folder = toMissedEventsFolder(services);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  return names.sort().map((name) => join(folder, name));
}

/** Saves the event, and returns its file, or undefined if it could not be saved. */
export function saveMissedEvent(services: Services, caller: Caller, params: MissedEvent["params"]): string | undefined {
  const at = services.clock.now();
  const env = Object.fromEntries(Object.entries(caller.env ?? {}).filter(([name]) => KEPT_VARIABLES.test(name)));
  const missed: MissedEvent = { at, params, caller: { cwd: caller.cwd, agent: caller.agent, env } };
  const file = join(toMissedEventsFolder(services), `${at.wallMs}-${process.hrtime.bigint()}-${process.pid}.json`);
  try {
    if (listMissedEvents(services).length >= LIMITS.missedHookEvents) return undefined;
    mkdirSync(toMissedEventsFolder(services), { recursive: true, mode: 0o700 });
    writeCache(file, JSON.stringify(missed));
    return file;
  } catch (error) {
    if (isSystemError(error)) return undefined;
    throw error;
  }
}

/** Writes the missed events to the ledger before a call of `method`. Undefined if there are none. */
export function catchUpOnHooks(services: Services, method?: string): Promise<void> | undefined {
  if (method?.startsWith("supervisor.") || listMissedEvents(services).length === 0) return undefined;
  const written = services.ledger.write((writer) => {
    const files = listMissedEvents(services);
    replayMissedEvents(services, writer, files);
    // Still under the lock, so that nobody replays them after a newer event.
    for (const file of files) rmSync(file, { force: true });
  });
  return written.catch((error) => {
    // A hook's event must not overtake them. Other trouble with the ledger is for the call itself to report.
    const mustWait = method === "hooks.event" && hasCode(error, ...UNWRITABLE_LEDGER);
    if (mustWait || !hasCode(error, ...UNUSABLE_LEDGER)) throw error;
  });
}

/** Applies each event as of the time when it happened. */
export function replayMissedEvents(services: Services, writer: LedgerWriter, files: string[]): void {
  for (const file of files) {
    const missed = readJsonCache<MissedEvent>(file);
    if (missed?.params?.agent === undefined) continue;
    const { at, caller, params } = missed;
    const hook = toHook({ services, caller, signal: new AbortController().signal, progress() {} }, params);
    const registry = new Registry(services, writer, at);
    try {
      const agent = enrolAgent(registry, hook, missed.params.agent);
      applyMissedEvent(hook, registry, agent, params);
      registry.roster.save(agent);
    } catch (error) {
      // Its hook has reported that.
      if (!(error instanceof UserError)) throw error;
    }
  }
}

function applyMissedEvent(
  hook: Hook,
  registry: Registry,
  agent: HookedAgent,
  { event }: MissedEvent["params"],
): unknown {
  switch (event.kind) {
    case "start":
      return applyStart(registry, agent, event);
    case "prompt":
      return applyPrompt(registry, agent, event);
    case "tasks":
      return applyTasks(registry, agent, event);
    case "edit":
      return applyEdit(hook, registry, agent, event);
    case "shell":
      return event.phase === "before"
        ? applyShellStart(hook, registry, agent, event, readShellLine(hook, event.command)?.commands ?? [])
        : applyShellEnd(registry, agent, event);
    case "mcp":
      return announceToolCall(registry, agent, event);
    case "stop":
      // The turn's work was not judged, so it is kept for the next stop.
      return agent.parent === undefined ? interruptTurn(registry, agent) : endSubagent(registry, agent);
    case "end":
      return endConversation(registry, agent);
    default:
      return undefined;
  }
}

function toMissedEventsFolder({ workspace }: Services): string {
  return `${workspace.stateDir}/missed`;
}
