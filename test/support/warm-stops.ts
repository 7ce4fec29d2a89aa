// With no daemon, a stop's audit is a process of its own, which takes longer to start than to run.
import childProcess from "node:child_process";
import { Readable } from "node:stream";
import { onTestFinished } from "vitest";
import { canRunInProcess, runInProcess } from "./in-process.mjs";
import { CLI } from "./project.mjs";

/** Runs those audits in this process until the test ends. For tests of what a stop decides, not of how it waits. */
export function keepStopsWarm(): void {
  const { spawn } = childProcess;
  onTestFinished(() => void Object.assign(childProcess, { spawn }));
  childProcess.spawn = (program, args, options) => {
    if (args?.[0] !== CLI || args[1] !== "audit" || !canRunInProcess(args, options.env))
      return spawn(program, args, options);
    const done = runInProcess(args.slice(1), { env: options.env, cwd: options.cwd, input: "" });
    const readOutput = async function* () {
      yield (await done).stdout;
    };
    return { stdout: Readable.from(readOutput()), on() {}, unref() {} };
  };
}
