// Records what a process reads, and for which test file.
import { syncBuiltinESMExports } from "node:module";
import { creditReadsTo, note } from "./read-log";
import { watchChildren } from "./watch-children";
import { watchFiles } from "./watch-files";
import { watchModules } from "./watch-modules";

export function recordReads(reader: string): void {
  creditReadsTo(reader);
  watchFiles();
  watchModules();
  watchChildren();
  syncBuiltinESMExports();
}

/** Credits all further reads to this test file. */
export function beginTestFile(file: string): void {
  note("test", file, file);
  creditReadsTo(file);
}
