// Whether the probes see everything that a command line runs.
import { basename } from "node:path";
import { quoteCommand } from "../../../shared/text";
import { commandsIn, type SimpleCommand } from "../../base/shell/commands";
import type { Scripts } from "../guards/scripts";

const LAUNCHER = /^(env|exec|command|npx|cross-env|\w+=.*)$/s;
/** Programs that load a probe, and shell words that read no file. */
const PROBED = /^(node|vitest|jest|mocha|pytest|echo|true|false|:|exit|export|set|sleep)$/;
const SCRIPT_CALL =
  /^(?:npm|pnpm|yarn)(?: -s| --silent)?(?: run)?(?: -s| --silent)? ([\w:-]+)(?: -s| --silent)?(?: --(?: .*)?)?$/s;
const MAX_DEPTH = 8;

export function isFullyProbed(argv: string[], scripts: Scripts): boolean {
  return isLineProbed(quoteCommand(argv), scripts, 0);
}

function isLineProbed(line: string, scripts: Scripts, depth: number): boolean {
  return depth < MAX_DEPTH && commandsIn(line, "/", {}).every((command) => isCommandProbed(command, scripts, depth));
}

function isCommandProbed({ words, writesTo, readsFrom, cwd }: SimpleCommand, scripts: Scripts, depth: number): boolean {
  if ([...writesTo, ...readsFrom].some(({ text }) => text !== "/dev/null")) return false;
  const texts = words.map(({ text }) => text);
  const start = texts.findIndex((word) => !LAUNCHER.test(word));
  if (start < 0) return true;
  const [path = "", first, second] = texts.slice(start);
  const program = basename(path);
  // A shell's script is listed as commands of its own.
  if (PROBED.test(program) || (/^(ba|da|z)?sh$/.test(program) && first === "-c")) return true;
  // Named by a path, they would bypass their shims.
  if (path === "go" || path === "cargo") return (first?.startsWith("+") ? second : first) === "test";
  if (/^python[\d.]*$/.test(program)) return first === "-m" && second === "pytest";
  const script = SCRIPT_CALL.exec(texts.slice(start).join(" "))?.[1];
  if (script === undefined || cwd !== "/" || !Object.hasOwn(scripts, script)) return false;
  return [`pre${script}`, script, `post${script}`].every((name) =>
    isLineProbed(scripts[name] ?? "", scripts, depth + 1),
  );
}
