import { parentPort } from "node:worker_threads";
import { requireLarge } from "../../shared/cached-bundle";
import { toErrorData } from "../../shared/errors";
import type { TaskName } from "./tasks";

const { TASKS } = requireLarge<typeof import("./tasks")>("tasks");

// Answers are matched to requests by their order, so a task that awaits holds up the next.
let queue = Promise.resolve();

parentPort?.on("message", ({ task, input }: { task: TaskName; input: never }) => {
  queue = queue.then(async () => {
    try {
      parentPort?.postMessage({ output: await TASKS[task](input) });
    } catch (error) {
      parentPort?.postMessage({ error: toErrorData(error) });
    }
  });
});
