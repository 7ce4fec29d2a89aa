// Shell lines that go on after their tool has returned.
import type { HookEventOf } from "../../../shared/protocol/hooks";
import type { SimpleCommand } from "../../base/shell/commands";
import type { Action, HookedAgent } from "../../state/agents/agent";
import type { Registry } from "../../state/agents/registry";
import { beginAction } from "./actions";

const SERVER_WORD =
  /^(?:(?:dev|serve|start|watch)(?::[\w:-]+)?|[\w:-]+:(?:dev|watch)|--watch(?:All)?|server|runserver|preview|http[.-]server|nodemon|uvicorn|gunicorn|storybook|(?:\S*\/)?server\.[cm]?[jt]s|(?:\S*\/)?server\.py)$/;
/** These only prepare for a line's real command, or read its output. */
const SIDE_PROGRAMS = ["cd", "export", "source", ".", "sleep", "echo", "tee", "grep", "head", "cat", ""];

/** Tells from a line's words how it will go on. */
export function foreseeEnd(commands: SimpleCommand[]): Pick<Action, "detaches" | "isServer"> {
  const lastWait = commands.findLastIndex(({ program }) => program === "wait");
  const detached = commands.slice(lastWait + 1).filter(isDetached);
  const last = (detached.length > 0 ? detached : commands).findLast(({ program }) => !SIDE_PROGRAMS.includes(program));
  return { ...(detached.length > 0 && { detaches: true }), ...(last && isServer(last) && { isServer: true }) };
}

/** Keeps a command open that its host has sent to the background. Returns false for any other. */
export function keepCommandOpen({ session }: HookedAgent, key: string, event: HookEventOf<"shell">): boolean {
  if (!event.background || event.phase === "failed") return false;
  const action = session.actions.findLast((open) => open.key === key);
  if (action) Object.assign(action, { isBackground: true, task: event.task });
  return true;
}

/** Opens an action for the process that an ended line has left running. Nothing will report its end. */
export function followDetachedProcess(registry: Registry, agent: HookedAgent, ended: Action | undefined): void {
  if (!ended?.detaches || !ended.mayWrite) return;
  const rest = { key: `${ended.key} &`, startedMs: registry.now.wallMs, isBackground: true };
  beginAction(registry, agent, { ...ended, ...rest, task: undefined, calls: [], isScanned: false, hasSaved: false });
}

function isDetached({ isBackground, words }: SimpleCommand): boolean {
  return isBackground === true || words[0]?.text === "setsid";
}

function isServer({ program, words }: SimpleCommand): boolean {
  const texts = words.map(({ text }) => text);
  if (program === "tail") return texts.some((text) => /^-\w*f/i.test(text));
  if (program === "vite") return !texts.includes("build");
  return texts.some((text) => SERVER_WORD.test(text));
}
