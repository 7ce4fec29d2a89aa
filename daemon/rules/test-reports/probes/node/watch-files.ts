// Node's loaders read modules through `node:fs` too, so wrapping it sees code as well as data.
import fs from "node:fs";
import { type Access, THE_RUNNER } from "../../protocol";
import { onBuiltInLoaded } from "./built-ins";
import { isCalledDirectlyByProject } from "./callers";
import { attempt } from "./log";
import { currentReader, hasRead, notePath, toAbsolutePath } from "./read-log";
import { watchCalls } from "./watch-calls";
import { noteStart } from "./watch-children";

/** What each function does with its first argument, and with its second. Streams go through `open`. */
const ACCESSES: [names: string, first: Access | undefined, second?: Access][] = [
  ["readFile openAsBlob readlink", "read"],
  ["readdir opendir", "list"],
  ["exists access realpath statfs", "seek"],
  ["writeFile appendFile truncate rm rmdir unlink mkdir", "write"],
  ["copyFile cp link", "read", "write"],
  ["rename", "write", "write"],
  ["symlink", undefined, "write"],
];
const ENV_FILE_OPTION = /^--env-file(?:-if-exists)?(?:=(.*))?$/;

const { readdirSync } = fs;

/** Logs each file that this thread reads, lists, looks for or writes. */
export function watchFiles(): void {
  watchCalls(fs.realpath, "native", ([path]) => notePath("seek", path));
  watchCalls(fs.realpathSync, "native", ([path]) => notePath("seek", path));
  for (const [names, first, second] of ACCESSES) {
    for (const name of names.split(" ")) {
      watchEveryForm(name, ([from, to]) => {
        if (first) notePath(first, from);
        if (second) notePath(second, to);
      });
    }
  }
  watchEveryForm("open", ([path, flags]) => {
    for (const access of accessesOf(flags)) notePath(access, path);
  });
  for (const name of ["stat", "lstat"]) watchEveryForm(name, ([path]) => noteStat(path));
  for (const name of ["readdir", "opendir"]) {
    watchEveryForm(name, ([path, options]) => {
      if ((options as { recursive?: boolean } | undefined)?.recursive) noteTree(toAbsolutePath(path), false);
    });
  }
  watchEveryForm("cp", ([path]) => noteTree(toAbsolutePath(path), true));
  // These reach the disk without any of the functions above.
  watchBinding();
  watchCalls(process, "loadEnvFile", ([path]) => notePath("read", path ?? ".env"));
  for (const [index, word] of process.execArgv.entries()) {
    const option = ENV_FILE_OPTION.exec(word);
    if (option) notePath("read", option[1] ?? process.execArgv[index + 1]);
  }
}

function watchEveryForm(name: string, observe: (args: unknown[]) => void): void {
  watchCalls(fs, name, observe);
  watchCalls(fs, `${name}Sync`, observe);
  onBuiltInLoaded("internal/fs/promises", () => watchCalls(fs.promises, name, observe));
}

function accessesOf(flags: unknown): Access[] {
  const { O_WRONLY, O_RDWR } = fs.constants;
  if (typeof flags === "number") return flags & O_WRONLY ? ["write"] : flags & O_RDWR ? ["read", "write"] : ["read"];
  if (typeof flags !== "string" || /^(r|rs|sr)$/.test(flags)) return ["read"];
  return flags.includes("+") ? ["read", "write"] : ["write"];
}

/** Libraries only ask whether a file is there. The project's own code may want its size. */
function noteStat(path: unknown): void {
  if (hasRead(path)) return;
  const maySize = currentReader() !== THE_RUNNER && !String(path).includes("/node_modules/");
  notePath(maySize && isCalledDirectlyByProject() ? "read" : "seek", path);
}

/** Node walks a tree natively, or with functions that it took before they were wrapped. */
function noteTree(folder: string | undefined, readsFiles: boolean): void {
  const entries = folder && attempt(() => readdirSync(folder, { withFileTypes: true }));
  if (!entries) return;
  notePath("list", folder);
  for (const entry of entries) {
    const path = `${folder}/${entry.name}`;
    // The system ends a circle of links with an error.
    if (!entry.isFile()) noteTree(path, readsFiles);
    if (readsFiles && !entry.isDirectory()) notePath("read", path);
  }
}

/** The module loaders and `fs.glob` call the native layer under `node:fs`. */
function watchBinding(): void {
  const binding = attempt(loadBinding);
  if (!binding) {
    noteStart(["node"]);
    return;
  }
  const watch = (name: string, access: Access): void =>
    watchCalls(binding, name, (args) =>
      notePath(
        access,
        args.find((each) => typeof each === "string"),
      ),
    );
  watch("internalModuleStat", "seek");
  watch("readlink", "read");
  let isGlobbing = false;
  watchEveryForm("glob", () => {
    if (isGlobbing) return;
    isGlobbing = true;
    watch("readdir", "list");
    watch("lstat", "seek");
  });
}

/** Under `--pending-deprecation`, this would print a warning. */
function loadBinding(): object {
  const target = process as unknown as { noDeprecation?: boolean; binding(name: string): object };
  if ("noDeprecation" in target) return target.binding("fs");
  target.noDeprecation = true;
  try {
    return target.binding("fs");
  } finally {
    delete target.noDeprecation;
  }
}
