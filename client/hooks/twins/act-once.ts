// Our hook may be installed several times over: in the project, for the user, by the plugin, or in the settings of
// another host that this one reads too.
import type { Host } from "../../../shared/choices";
import { shortHash } from "../../../shared/location/identity";
import { isAlive } from "../../../shared/processes";
import type { HookAnswer } from "../../../shared/protocol/hooks";
import { HOOK_MARK } from "../../../shared/text";
import type { Reading } from "../adapter";
import { waitsFor } from "../timeouts";
import { CallLog } from "./call-log";
import { findActingCall, type LoggedCall } from "./rounds";

/** `shortHash` takes a fraction of a millisecond for so many characters. */
const HASHED_CHARS = 1000;
/** These give their model the reason of every hook that blocks a stop. Copilot gives only the last. */
const SHOW_EVERY_BLOCK: Host[] = ["claude", "codex", "gemini"];
const SEE_OTHER_COPY = `${HOOK_MARK} You may not stop yet. Our other message says why, as does plan-auditor audit.`;

/**
 * Runs `act`, unless another copy of the hook does so for the same event and workspace. Then it repeats only that
 * one's refusal, since hosts differ in whose answer they take. If that one fails or dies, this one acts.
 */
export async function actOnce(
  root: string,
  host: Host,
  reading: Reading,
  act: () => Promise<HookAnswer>,
): Promise<HookAnswer> {
  if (reading.session === "") return act();
  const log = new CallLog(process.env);
  const own = describeCall(root, host, reading);
  log.add(own);
  const acting = findActingCall(log.listCalls(own), own);
  if (acting === own) log.dropOutdated(own.atMs);
  const twins = acting === own ? undefined : await waitForOutcome(log, acting, reading);
  if (twins && twins !== "failed") {
    const isShownTwice =
      SHOW_EVERY_BLOCK.includes(host) && reading.event.kind === "stop" && twins.refusal !== undefined;
    return isShownTwice ? { ...twins, refusal: SEE_OTHER_COPY } : twins;
  }
  let outcome: LoggedCall["outcome"] = "failed";
  try {
    const answer = await act();
    // Copilot would put a question to the person once for each copy.
    outcome = { refusal: answer.question ? undefined : answer.refusal, reaches: answer.reaches };
    return answer;
  } finally {
    // It takes the place of one that died, for the copies that come later.
    log.add({ ...own, id: acting.id, atMs: Date.now(), outcome });
  }
}

function describeCall(root: string, host: Host, { session, subagent, event, cwd, mark }: Reading): LoggedCall {
  const { argv0, argv, env, pid } = process;
  // Tools in one batch share a time. What else an event holds may have been looked up, by each copy at its own moment.
  const isTool = "phase" in event || event.kind === "read" || event.kind === "mcp";
  const text = JSON.stringify(mark === undefined || isTool ? [mark, event, cwd] : [mark, event.kind]);
  return {
    agent: hashText(JSON.stringify([host, session, subagent, root, env.PLAN_AUDITOR_AGENT])),
    event: hashText(text),
    isMarked: mark !== undefined,
    copy: hashText(JSON.stringify([argv0, argv.slice(1), env.CLAUDE_PLUGIN_ROOT, env.COPILOT_HOOK_DIR])),
    pid,
    id: `${pid}-${process.hrtime.bigint()}`,
    atMs: Date.now(),
  };
}

/** node:crypto is slow to load, and pays only for a long text. */
function hashText(text: string): string {
  if (text.length <= HASHED_CHARS) return shortHash(text);
  return process.getBuiltinModule("node:crypto").hash("sha256", text).slice(0, 16);
}

/** Leaves this hook the time to decide by itself. */
async function waitForOutcome(log: CallLog, acting: LoggedCall, { event }: Reading): Promise<LoggedCall["outcome"]> {
  const { daemonSec, totalSec } = waitsFor(event);
  for (let pauseMs = 1; ; pauseMs = Math.min(pauseMs + 1, 100)) {
    const mayCome = isAlive({ pid: acting.pid, started: null }) && process.uptime() < Math.max(daemonSec, totalSec / 2);
    const done = log.listCalls(acting).findLast(({ id, outcome }) => id === acting.id && outcome);
    if (done || !mayCome) return done?.outcome;
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
}
