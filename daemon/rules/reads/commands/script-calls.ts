// Which scripts a package manager's command line calls. It reads nothing.
import picomatch from "picomatch";

export interface ScriptCall {
  /** Names, or npm-run-all's patterns. */
  names: string[];
  /** What the scripts are given. */
  args: string[];
  /** Where the package is, from the working folder. */
  folder: string;
  /** Given if it runs in the workspace's packages: what it selects them by, or nothing for all. */
  filters?: string[];
}

const PLAIN_OPTION =
  /^(-s|--(silent|if-present|parallel|sequential|stream|no-bail|aggregate-output|(workspace-concurrency|loglevel|reporter)=.*))$/;
const ALL_OPTION = /^(-ws|--workspaces|-r|--recursive|-[Aptvi]+|--all|--topological)$/;
const RUN_ALL_OPTION =
  /^(-[spclnr]+|--(serial|sequential|parallel|silent|continue-on-error|print-label|aggregate-output))$/;
/** These run no script of that name, unless `run` comes first. */
const OWN_COMMAND = /^(install|i|ci|add|remove|update|audit|pack|publish|link|rebuild|exec|dlx|check|version)$/;

/** Returns undefined for any other command, and for an option that is not known. */
export function parseScriptCall(program: string, args: string[]): ScriptCall | undefined {
  if (/^(npm-run-all|run-[sp])$/.test(program)) {
    const names = args.filter((word) => !RUN_ALL_OPTION.test(word));
    return names.every((name) => /^\w[\w:*.-]*$/.test(name)) ? { names, args: [], folder: "." } : undefined;
  }
  if (program === "node" && args[0] === "--run") return parseManagerCall("npm", ["run", ...args.slice(1)]);
  return /^(npm|pnpm|yarn)$/.test(program) ? parseManagerCall(program, args) : undefined;
}

export function matchScripts(name: string, scripts: string[]): string[] {
  const toPath = (text: string): string => text.replaceAll(":", "/");
  return scripts.filter((script) => script === name || picomatch.isMatch(toPath(script), toPath(name)));
}

function parseManagerCall(program: string, words: string[]): ScriptCall | undefined {
  const call: ScriptCall = { names: [], args: [], folder: "." };
  const rest = [...words];
  let hasRun = false;
  // npm takes options for itself until `--`. The others hand on all that follows the script's name.
  while (rest.length > 0 && rest[0] !== "--" && (program === "npm" || call.names.length === 0)) {
    const word = rest.shift() as string;
    const [option = "", value] = word.split(/=(.*)/s);
    const takeValue = (): string => value ?? rest.shift() ?? "";
    if (PLAIN_OPTION.test(word)) continue;
    if (ALL_OPTION.test(word) || (program === "yarn" && /^(workspaces|foreach)$/.test(word))) call.filters ??= [];
    else if (isFilter(program, option)) call.filters = [...(call.filters ?? []), takeValue()];
    else if (/^(--prefix|-C|--dir|--cwd)$/.test(option)) call.folder = takeValue();
    else if (word.startsWith("-")) return undefined;
    else if (call.names.length > 0) call.args.push(word);
    else if (!hasRun && /^run(-script)?$/.test(word)) hasRun = true;
    else if (!hasRun && /^(t|test)$/.test(word)) call.names.push("test");
    else if (!hasRun && (program === "npm" || OWN_COMMAND.test(word))) return undefined;
    else call.names.push(word);
  }
  call.args.push(...rest.slice(rest[0] === "--" ? 1 : 0));
  return call.names[0] ? call : undefined;
}

function isFilter(program: string, option: string): boolean {
  return (program === "npm" ? /^(-w|--workspace)$/ : program === "pnpm" ? /^(-F|--filter)$/ : /^workspace$/).test(
    option,
  );
}
