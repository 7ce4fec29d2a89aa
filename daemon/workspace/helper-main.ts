// A thread that takes batches of a scan. If one throws, the scanning thread meets the same error and reports it.
import { getPriority, setPriority } from "node:os";
import { parentPort } from "node:worker_threads";
import { type Assignment, runBatch, takeBatches } from "./batches";

const NICENESS = 10;

// Nothing waits for a helper, so it gives way to hooks. Only on Linux has a thread a priority of its own.
if (process.platform === "linux") setPriority(Math.max(getPriority(), NICENESS));

parentPort?.on("message", ({ job, port }: Assignment) => {
  for (const batch of takeBatches(job)) port.postMessage([batch, runBatch(job, batch)]);
  port.close();
});
