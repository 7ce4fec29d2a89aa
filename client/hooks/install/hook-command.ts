// The shell command that a host runs, and how to know it again.
import type { Host } from "../../../shared/choices";
import { LAUNCHER_IN_SHELL, launcherPath } from "../../../shared/hook-launcher";
import { bundlePath } from "../../../shared/installation";
import { quoteCommand } from "../../../shared/text";
import { CANNOT_START, CURSOR_GO_AHEAD, warningFor } from "../start/cannot-start";
import { HAS_FALLBACK } from "../start/launcher-script";
import { WAKE_EVENT } from "../timeouts";

/**
 * `installed`: in the repositories where `hooks install` ran for its host. `user`: also in those where the person has
 * sealed a plan. `within`: in one, as release 0.1.0 wrote it.
 */
export type Reach = "installed" | "user" | { within: string };

export interface HookForm {
  host: Host;
  /** Finds plan-auditor on PATH, and so names no path of this machine. */
  shared: boolean;
  /** For a file that the host reads in every project: where the hook acts. */
  reach?: Reach | undefined;
  /** The state folder, which has the launcher. */
  home: string;
}

/** What comes before `hook HOST` at the end of a command that any release has written, or that a person would write. */
const OUR_START =
  /^(?:test -x .+\/cli\.cjs'? |(?:command -v plan-auditor .+; exec )?plan-auditor |(?:test -x|command -v plan-auditor) .+\/launcher\.sh.* )$/s;

/**
 * Tries one installation, then the launcher, and then warns. It always exits 0, since Gemini and Copilot take other
 * codes for a denial. It is valid in fish too, since some hosts use the person's own shell.
 */
export function hookCommand(form: HookForm, event?: string): string {
  const { host } = form;
  const args = `hook ${host}${event ? ` ${event}` : ""}${toOption(form.reach)}`;
  const warning = quote(warningFor(host, CANNOT_START));
  const first = (program: string): string => `${program} ${args} --${HAS_FALLBACK} && exit 0`;
  if (!form.shared) {
    const [node, cli, launcher] = [process.execPath, bundlePath("cli"), launcherPath(form.home)].map(quote);
    const lost = `test -f ${launcher} || echo ${warning}; test -f ${launcher} || exit 0`;
    return `test -x ${node} && test -f ${cli} && ${first(`${node} ${cli}`)}; ${lost}; exec /bin/sh ${launcher} ${args}`;
  }
  // A teammate who never had the tool has no launcher, and hears nothing.
  const onPath = "command -v plan-auditor >/dev/null";
  const silence = host === "cursor" ? `echo ${JSON.stringify(JSON.stringify(CURSOR_GO_AHEAD))}` : "true";
  const fallback = `f="${LAUNCHER_IN_SHELL}"; test -f "$f" && exec /bin/sh "$f" "$@"; ${onPath} && echo "$0" || ${silence}`;
  return `${onPath} && ${first("plan-auditor")}; exec /bin/sh -c ${quote(fallback)} ${warning} ${args}`;
}

/** Its exit code must reach the host, and it has nothing to warn of, so it tries one installation only. */
export function wakeCommand({ host, reach, shared }: HookForm): string {
  const args = `hook ${host} ${WAKE_EVENT}${toOption(reach)}`;
  if (shared) return `command -v plan-auditor >/dev/null || exit 0; exec plan-auditor ${args}`;
  const [node, cli] = [process.execPath, bundlePath("cli")].map(quote);
  return `test -x ${node} && test -f ${cli} || exit 0; exec ${node} ${cli} ${args}`;
}

/** Whether any installation of ours wrote `command` for this host, in this form or in one that it replaces. */
export function isOurCommand(command: string, { host, reach }: HookForm): boolean {
  const reaches: HookForm["reach"][] = typeof reach === "string" ? ["installed", "user"] : [reach];
  const suffix = reaches.map(toOption).find((each) => command.endsWith(each));
  if (suffix === undefined) return false;
  const call = command.slice(0, command.length - suffix.length);
  const start = new RegExp(`^(.+ )hook ${host}(?: [A-Za-z]+)?$`, "s").exec(call)?.[1];
  return start !== undefined && OUR_START.test(start);
}

function toOption(reach: Reach | undefined): string {
  if (reach === undefined) return "";
  return typeof reach === "string" ? ` --${reach}` : ` --within ${quote(reach.within)}`;
}

/** Gemini expands $NAME anywhere in its settings, so a "$" ends its quotes. */
function quote(text: string): string {
  return quoteCommand([text]).replaceAll("$", () => "$''");
}
