// The shell command that a host runs, and how to know it again.
import type { Host } from "../../../shared/choices";
import { bundlePath } from "../../../shared/installation";
import { quoteCommand } from "../../../shared/text";

export interface Launcher {
  host: Host;
  /** Finds plan-auditor on PATH, and so names no path of this machine. */
  shared: boolean;
  /** For a file that the host reads in every project: the workspace that the hook is for. */
  within: string | undefined;
}

/** What Cursor must hear even from a hook that has nothing to say. */
const CURSOR_GO_AHEAD = `exec echo '{"permission":"allow","continue":true}'`;

/** The start of the commands that we write, and of the one that a person would write. */
const OUR_START = /^(?:test -x .+\/cli\.cjs'? |(?:command -v plan-auditor .+; exec )?plan-auditor )$/s;

/**
 * Does nothing, and exits 0, where the tool is missing: Gemini and Copilot take exit 127 for a denial.
 * It is valid in fish too, since some hosts use the person's own shell.
 */
export function hookCommand(launcher: Launcher, event?: string): string {
  const [node, cli] = [quote(process.execPath), quote(bundlePath("cli"))];
  const guard = launcher.shared ? "command -v plan-auditor >/dev/null" : `test -x ${node} && test -f ${cli}`;
  const otherwise = launcher.host === "cursor" ? CURSOR_GO_AHEAD : "exit 0";
  const program = launcher.shared ? "plan-auditor" : `${node} ${cli}`;
  return `${guard} || ${otherwise}; exec ${program} hook ${launcher.host}${event ? ` ${event}` : ""}${scope(launcher)}`;
}

/** Whether any installation of ours wrote `command`, in either form, for this host and this scope. */
export function isOurCommand(command: string, launcher: Launcher): boolean {
  const suffix = scope(launcher);
  if (!command.endsWith(suffix)) return false;
  const call = command.slice(0, command.length - suffix.length);
  const start = new RegExp(`^(.+ )hook ${launcher.host}(?: [A-Za-z]+)?$`, "s").exec(call)?.[1];
  return start !== undefined && OUR_START.test(start);
}

function scope({ within }: Launcher): string {
  return within === undefined ? "" : ` --within ${quote(within)}`;
}

/** Gemini expands $NAME anywhere in its settings, so a "$" ends its quotes. */
function quote(path: string): string {
  return quoteCommand([path]).replaceAll("$", () => "$''");
}
