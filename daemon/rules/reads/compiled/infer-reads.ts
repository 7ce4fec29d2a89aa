// Runs in the files worker. Turns what the shims kept of each `go test` and `cargo test` into entries of the record.
import { join, relative } from "node:path";
import { listFolder } from "../../../storage/workspace/tree";
import { createBudgetedReader } from "../../test-reports/files";
import { type ReadEntry, STARTS_FOLDER } from "../../test-reports/protocol";
import { readLeftOut } from "../../test-reports/read-left-out";
import type { TestReport } from "../../test-reports/report";
import { listCargoEntries } from "./cargo-reads";
import { listGoEntries } from "./go-reads";
import type { RunnerStart } from "./runner-start";
import { createSurvey } from "./survey";

const MAX_BYTES = 256 * 1024 * 1024;

export interface CompiledReads {
  entries: ReadEntry[];
  runners: string[];
  /** The Go packages and Rust crates, with those that were left out. */
  units: string[];
  /** False if a runner was started in a way that the shim cannot follow. */
  isWhole: boolean;
}

/** Returns undefined if the command started neither runner. */
export function inferCompiledReads(
  root: string,
  dir: string,
  report: TestReport | undefined,
): CompiledReads | undefined {
  const names = listFolder(join(dir, STARTS_FOLDER));
  if (names.length === 0) return undefined;
  const [survey, read] = [createSurvey(root), createBudgetedReader(MAX_BYTES)];
  const starts = names.map((name) => ({ name, start: readStart(join(dir, STARTS_FOLDER, name), read) }));
  const found = starts.map(({ name, start }) => {
    try {
      return start && (name.startsWith("go-") ? listGoEntries(start, survey) : listCargoEntries(start, survey, report));
    } catch (error) {
      if (error instanceof SyntaxError) return undefined;
      throw error;
    }
  });
  const entries = found.flatMap((each) => each ?? []);
  const leftOut = starts.flatMap(({ start }) => start?.leftOut ?? []);
  const units = [
    ...new Set([...entries.flatMap(([access, path]) => (access === "test" ? relative(root, path) : [])), ...leftOut]),
  ];
  return { entries, units, runners: names.map((name) => name.replace(/-.*/, "")), isWhole: !found.includes(undefined) };
}

function readStart(folder: string, read: (path: string) => string | undefined): RunnerStart | undefined {
  const [graph, status] = [read(join(folder, "graph")), read(join(folder, "status"))];
  if (graph === undefined || status === undefined) return undefined;
  const logs = new Map<string, string>();
  for (const name of listFolder(folder).filter((each) => each.endsWith(".passed"))) {
    const [place, log] = [read(join(folder, name)), read(join(folder, name.replace(".passed", "")))];
    if (place !== undefined && log?.startsWith("# test log")) logs.set(place.slice(0, -1), log);
  }
  const goesOn = read(join(folder, "goes-on")) !== undefined;
  return { graph, logs, goesOn, hasPassed: status.trim() === "0", leftOut: readLeftOut(folder) };
}
