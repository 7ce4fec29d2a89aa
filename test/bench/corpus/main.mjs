// Cheats and honest changes, judged by the audit and by a gate that only reads the exit code.
// The cases are model-written. CORPUS_ONLY, a regular expression on their names, selects some.
import PQueue from "p-queue";
import { CASES } from "./cases.mjs";
import { printReport } from "./report.mjs";
import { runCase } from "./run-case.mjs";

const CASES_AT_ONCE = 2;
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

export async function benchCorpus() {
  const only = new RegExp(process.env.CORPUS_ONLY ?? "");
  const cases = CASES.filter(({ name }) => only.test(name));
  if (cases.length === 0) throw new Error(`CORPUS_ONLY=${only.source} matches no case`);

  const startedAt = performance.now();
  const runs = await runAll(cases);
  const results = runs.flatMap(({ value }) => value ?? []);
  printReport(results, (performance.now() - startedAt) / 1000);
  const errors = runs.flatMap(({ reason }, index) => (reason ? [`${cases[index].name}: ${reason.message}`] : []));
  if (errors.length > 0) {
    throw new Error(`the figures leave out cases that are not what they claim to be:\n\n${errors.join("\n\n")}`);
  }
}

/** A signal lets the running cases end, so that they remove their folders and daemons. */
async function runAll(cases) {
  const queue = new PQueue({ concurrency: CASES_AT_ONCE });
  let stoppedBy;
  const stop = (signal) => {
    stoppedBy = signal;
  };
  for (const signal of STOP_SIGNALS) process.on(signal, stop);
  const runs = await Promise.allSettled(cases.map((each) => queue.add(() => stoppedBy ?? runCase(each))));
  for (const signal of STOP_SIGNALS) process.off(signal, stop);
  if (stoppedBy) throw new Error(`stopped by ${stoppedBy}`);
  return runs;
}
