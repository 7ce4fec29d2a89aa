import { parentPort } from "node:worker_threads";
import { requireLarge } from "../../shared/cached-bundle";
import { toErrorData } from "../../shared/errors";
import type { TaskName } from "./tasks";

const { TASKS } = requireLarge<typeof import("./tasks")>("tasks");

parentPort?.on("message", ({ task, input }: { task: TaskName; input: never }) => {
  try {
    parentPort?.postMessage({ output: TASKS[task](input) });
  } catch (error) {
    parentPort?.postMessage({ error: toErrorData(error) });
  }
});
