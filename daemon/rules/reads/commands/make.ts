// Runs in the files worker. Asks make what it would run, in a way that runs nothing.
import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { isFile } from "../../../base/support/files";
import type { Variables } from "../../guards/environment";
import { readBounded } from "../../test-reports/files";

export interface Recipes {
  /** Each has a shell of its own. */
  lines: string[];
  folder: string;
  /** With those that may turn up. */
  makefiles: string[];
  /** Targets and prerequisites, whose existence matters. */
  targets: string[];
  patterns: string[];
}

const DEFAULT_NAMES = ["GNUmakefile", "makefile", "Makefile"];
const MAX_MAKEFILE_BYTES = 1024 * 1024;
const MAX_MAKEFILES = 50;
const TIMEOUT_MS = 2000;
/** Even a dry run starts `$(shell)`, `$(MAKE)` and the recipes of makefiles. With this shell, each is an error. */
const DRY_RUN = ["-n", "-B", "--no-print-directory", "SHELL=/dev/null/sh"];
/** What could write without a shell, bring the shell back, or make the printed lines mean something else. */
const UNSAFE = [
  /\$[({](call|eval|file|guile)\b|\boverride\b|^\s*-?load\b|\.(ONESHELL|RECIPEPREFIX)|BASH_ENV/m,
  /MAKEFLAGS(?![ \t]*[:+]?=([ \t]*--?[a-z-]+)*[ \t]*$)/m,
  /^[^\t#:=\n$]*\$[^:=\n]*:*=|^\s*(export\s+)?define\b.*\$|^\s*[s-]?include\b.*[$*?[~]/m,
  /\bSHELL[ \t]*[:?]*=(?!.*\b(ba|da|z)?sh\b)/,
];

/** Returns undefined where the recipes cannot be told. `assigned` are the variables that the command may have set. */
export function listRecipes(args: string[], cwd: string, env: Variables, assigned: Set<string>): Recipes | undefined {
  const call = parseCall(args, cwd);
  if (!call) return undefined;
  const { folder, file, goals } = call;
  const main = file ?? DEFAULT_NAMES.find((name) => isFile(resolve(folder, name))) ?? "Makefile";
  const { names, text } = readMakefiles(folder, main);
  const words = new Set(text.split(/\W+/));
  const isSetOutside = (name: string): boolean => words.has(name) && !goals.some((goal) => goal.startsWith(`${name}=`));
  if (names.length > MAX_MAKEFILES || UNSAFE.some((each) => each.test(text)) || [...assigned].some(isSetOutside))
    return undefined;
  const ask = (...options: string[]): string | undefined => runMake([...options, "-f", main, ...goals], folder, env);
  const [printed, trace] = [ask(), ask("--debug=v")];
  if (printed === undefined || trace === undefined) return undefined;
  const toPath = (name: string): string => resolve(folder, name);
  return {
    lines: printed.split(/(?<!\\)\n/),
    folder,
    makefiles: [...names, ...(file ? [] : DEFAULT_NAMES.slice(0, DEFAULT_NAMES.indexOf(main)))].map(toPath),
    targets: [...trace.matchAll(/Considering target file [`'](.*)'/g)].map(([, name = ""]) => toPath(name)),
    patterns: listWildcards(text).map(toPath),
  };
}

function parseCall(args: string[], cwd: string): { folder: string; file?: string; goals: string[] } | undefined {
  const call: NonNullable<ReturnType<typeof parseCall>> = { folder: cwd, goals: [] };
  const rest = args.filter((word) => !/^(-[skB]|-j\d*|--(silent|keep-going|no-print-directory))$/.test(word));
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    if (word === "-C") call.folder = resolve(call.folder, rest.shift() ?? "");
    else if (word === "-f" && !call.file) call.file = rest.shift() ?? "";
    else if (/^\w[\w./-]*(=[^$]*)?$/.test(word) && !/SHELL|MAKE/.test(word)) call.goals.push(word);
    else return undefined;
  }
  return call;
}

/** Returns the text of the makefile and of all that it includes, with continued lines joined. */
function readMakefiles(folder: string, main: string): { names: string[]; text: string } {
  const names = new Set([main]);
  let text = "";
  for (const name of names) {
    if (names.size > MAX_MAKEFILES) break;
    const path = resolve(folder, name);
    // One that is too large to read must count as unsafe.
    const own = (readBounded(path, MAX_MAKEFILE_BYTES) ?? (isFile(path) ? "override" : "")).replace(/\\\r?\n/g, " ");
    for (const [, list = ""] of own.matchAll(/^\s*[s-]?include\s+([^#\n]*)/gm))
      for (const included of list.match(/\S+/g) ?? []) names.add(included);
    text += `${own.replace(/^#.*/gm, "")}\n`;
  }
  return { names: [...names], text };
}

function runMake(args: string[], cwd: string, given: Variables): string | undefined {
  // make would expand a `$` in a variable, and the loader obeys others.
  const plain = Object.entries(given).filter(([name, value]) => !/MAKE|^(DY)?LD_/.test(name) && !value?.includes("$"));
  const env = { ...Object.fromEntries(plain), PATH: process.env.PATH, LC_ALL: "C" };
  const options = { cwd, env, encoding: "utf8", timeout: TIMEOUT_MS, killSignal: "SIGKILL" } as const;
  const { status, stdout, stderr } = spawnSync("make", [...DRY_RUN, ...args], options);
  return status === 0 && stderr === "" ? stdout : undefined;
}

/** Lists what make itself may expand, outside the recipes or by `$(wildcard)`. A variable may stand for any path. */
function listWildcards(text: string): string[] {
  const open = text.replace(/\$(\([\w.-]+\)|\{[\w.-]+\}|[\w@*<^])/g, "\0");
  const calls = [...open.matchAll(/\$[({]wildcard\s+([^)}\n]*)/g)].map(([, list = ""]) =>
    list.includes("$") ? "\0" : list,
  );
  const globs = open.replace(/^\t.*|#.*/gm, "").match(/[^\s(),:=]+/g) ?? [];
  return [
    ...calls.flatMap((list) => list.match(/\S+/g) ?? []),
    ...globs.filter((word) => /[*[]|\w\?\w/.test(word)),
  ].map((word) => word.replace(/^.*\0/s, "**/*").replace(/\*\*\/\*(?=\/)/, "**"));
}
