import { parentPort } from "node:worker_threads";
import { toErrorData } from "../../shared/errors";
import { TASKS, type TaskName } from "./tasks";

parentPort?.on("message", ({ task, input }: { task: TaskName; input: never }) => {
  try {
    parentPort?.postMessage({ output: TASKS[task](input) });
  } catch (error) {
    parentPort?.postMessage({ error: toErrorData(error) });
  }
});
