// Tells what a shell line would do to files. docs/reference/command-effects.md says how much of a line is understood.
import { basename } from "node:path";
import { parse } from "unbash";
import type { SimpleCommand } from "../../base/shell/commands";
import { toByteString } from "../../storage/workspace/names";
import { type Narrow, NO_INPUT } from "./call";
import { Disk } from "./disk";
import type { CommandEffects, FileEffect, KnownFiles, Prediction } from "./effects";
import { type Frame, SHELL } from "./line/command";
import { playNode } from "./line/player";
import { Shell } from "./line/shell";
import { findProgram } from "./programs/programs";
import { Territory } from "./territory";

export { isDisposable } from "./disposable";

/** One run of a command. A loop or `xargs` gives a command many. */
interface Run {
  files: FileEffect[];
  narrow: Narrow;
}

/** Whether a prediction could find anything, judged by the words alone. */
export function mayAffectFiles(commands: SimpleCommand[]): boolean {
  return commands.some(({ words, writesTo }) => {
    if (writesTo.some(({ text }) => !text.startsWith("/dev/"))) return true;
    const [name = "", ...args] = words.map(({ text }) => text);
    const program = basename(name);
    // The commands of a shell's own script are in the list already, but not those that a pipe feeds it.
    if (SHELL.test(program)) return commands.length > 1 && args.every((word) => /^-[^c]*$/.test(word));
    return findProgram(program)?.mayAffect?.(args) ?? false;
  });
}

/** `commands` are all those of one line, as `commandsIn` gives them. */
export async function predictEffects(commands: SimpleCommand[], known: KnownFiles): Promise<Prediction> {
  const [first] = commands;
  if (!first) return { commands: [] };
  const { text, cwd, env } = first.line;
  const disk = new Disk(new Territory(known), toByteString(cwd));
  const written = new Map(commands.toReversed().map((command) => [command.text, command]));
  const runs = new Map<SimpleCommand, Run[]>();
  const report: Frame["report"] = (within, files, narrow) => {
    if (files.length === 0) return;
    const command = within.map((spelled) => written.get(spelled)).find(Boolean) ?? first;
    if (!runs.get(command)?.push({ files, narrow })) runs.set(command, [{ files, narrow }]);
  };
  const environment = Object.entries(env).map(([name, value]): [string, string] => [name, toByteString(value)]);
  const shell = Shell.start(disk.start, environment);
  const frame = {
    shell,
    disk,
    input: NO_INPUT,
    feeder: "",
    source: text,
    within: [],
    isTested: false,
    play: playNode,
    report,
  };
  await playNode(parse(text), frame);
  return { commands: [...runs].map(([command, each]) => joinRuns(command, each)) };
}

function joinRuns(command: SimpleCommand, runs: Run[]): CommandEffects {
  const files = new Map(runs.flatMap((run) => run.files).map((file) => [`${file.action} ${file.path}`, file]));
  const narrow = (paths: string[]): string => {
    const wanted = new Set(paths);
    const narrowed = runs.flatMap((run) => {
      const own = new Set(run.files.map(({ path }) => path).filter((path) => wanted.has(path)));
      return own.size > 0 ? [run.narrow([...own])] : [];
    });
    return [...new Set(narrowed)].join(" && ") || (runs[0]?.narrow([]) ?? "");
  };
  return { command, files: [...files.values()], narrow };
}
