import { join } from "node:path";
import { listFolder } from "../../storage/workspace/tree";
import { readBounded } from "./files";
import { STARTS_FOLDER } from "./protocol";
import { createEmptyOutput, type RunnerOutput } from "./runner-output";

const MAX_LIST_BYTES = 16 * 1024 * 1024;

/** Reads the packages or crates that a shim left out of one start of its runner. */
export function readLeftOut(start: string): string[] {
  return (readBounded(join(start, "left-out"), MAX_LIST_BYTES) ?? "").split("\n").filter(Boolean);
}

/** Returns an output for each `go test` and `cargo test` that left something out. */
export function readLeftOutOutputs(dir: string): RunnerOutput[] {
  return listFolder(join(dir, STARTS_FOLDER)).flatMap((name) => {
    const leftOut = readLeftOut(join(dir, STARTS_FOLDER, name));
    return leftOut.length > 0 ? { ...createEmptyOutput(name.startsWith("go-") ? "go" : "cargo"), leftOut } : [];
  });
}
