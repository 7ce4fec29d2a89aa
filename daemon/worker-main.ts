import { type MessagePort, parentPort } from "node:worker_threads";
import { requireLarge } from "../shared/cached-bundle";
import { toErrorData } from "../shared/errors";
import { shrinkHeapAfterWork } from "./base/support/heap";
import { lowerThreadPriority } from "./base/support/threads";
import { relayToThread } from "./base/workers/runners";
import type { TaskName } from "./base/workers/workers";

if (parentPort) serveTasks(parentPort);
else relayToThread();

function serveTasks(port: MessagePort): void {
  const { TASKS } = requireLarge<typeof import("./tasks")>("tasks");
  lowerThreadPriority(5);
  const afterWork = shrinkHeapAfterWork();
  // Answers are matched to requests by their order, so a task that awaits holds up the next.
  let queue = Promise.resolve();
  port.on("message", ({ task, input }: { task: TaskName; input: never }) => {
    queue = queue.then(async () => {
      try {
        port.postMessage({ output: await TASKS[task](input) });
      } catch (error) {
        port.postMessage({ error: toErrorData(error) });
      }
      await afterWork();
    });
  });
}
