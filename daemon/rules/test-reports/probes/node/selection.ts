// Which test files this run is to leave out, and which to start with.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { FIRST_LIST, SKIP_LIST } from "../../protocol";
import { attempt, type Log, RUN_FOLDER, sourceOf } from "./log";

/** Whether only some of the tests may run, so that a coverage threshold or an empty run must not fail it. */
export function isSelecting(): boolean {
  return attempt(() => existsSync(join(RUN_FOLDER, SKIP_LIST))) ?? false;
}

/** Returns the items to run, in their order, and logs the files of the others. `toFile` gives a real path. */
export function selectTests<T>(items: T[], toFile: (item: T) => string, log: Log): T[] {
  const [skip, first] = [readList(SKIP_LIST), readList(FIRST_LIST)];
  log([...new Set(items.map(toFile))].filter((file) => skip.has(file)).map((leftOut) => ({ leftOut })));
  const kept = items.filter((item) => !skip.has(toFile(item)));
  return [...kept.filter((item) => first.has(toFile(item))), ...kept.filter((item) => !first.has(toFile(item)))];
}

export function readList(name: string): Set<string> {
  return new Set(sourceOf(join(RUN_FOLDER, name)).split("\n").filter(Boolean));
}
