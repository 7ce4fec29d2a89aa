import { requireCached } from "../../shared/cached-bundle";

/** Runs a command line. Every entry point comes through here. */
export function runWords(words: string[]): void {
  // A hook runs before each of an agent's tools, so it skips the command table and its parser.
  if (words[0] === "hook" && words.length > 1 && !words.includes("--help") && !words.includes("-h"))
    void requireCached<typeof import("../hooks/run")>("hook").runHook(words.slice(1));
  else void requireCached<typeof import("./run")>("commands").runCommandLine(words);
}
