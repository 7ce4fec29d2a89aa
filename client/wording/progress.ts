import type { Progress } from "../../shared/protocol/results";

export function describeProgress(progress: Progress): string {
  if (progress.kind === "scanning") return "reading the files";
  if (progress.kind === "working" || progress.kind === "line") return progress.message;
  if (progress.kind === "waiting") return `waiting: ${progress.message}`;
  return `[${progress.done + 1}/${progress.total}] step ${progress.step}: ${progress.check}`;
}
