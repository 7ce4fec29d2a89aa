// Who is behind a call, by the files on the stack.
import { stackFiles } from "./ending";

const RUNNER = /\/node_modules\/(@?jest|@?vite|babel-jest|ts-jest)[^/]*\//;
/** Enough to get past the probe and `node:fs`. */
const NEAR_DEPTH = 14;

export function isCalledByProject(): boolean {
  return stackFiles().some(isProjectFile);
}

/** Whether the nearest caller that is not Node's is the project's own code. */
export function isCalledDirectlyByProject(): boolean {
  return isProjectFile(stackFiles(NEAR_DEPTH).find(isFile) ?? "");
}

/**
 * Tells why a runner's process makes a call: for the project's settings or set-up, which it runs itself, for Jest's
 * index of every module in the tree, or to find and transform files.
 */
export function findRunnerPurpose(): "set-up" | "index" | "own" {
  const files = stackFiles();
  const nearest = files.find((file) => isProjectFile(file) || RUNNER.test(file) || isModuleLoader(file)) ?? "";
  if (isProjectFile(nearest) || isModuleLoader(nearest)) return "set-up";
  return files.some((file) => file.includes("/jest-haste-map/")) ? "index" : "own";
}

function isModuleLoader(file: string): boolean {
  return file.startsWith("node:internal/modules/");
}

function isFile(file: string): boolean {
  return /^(\/|file:)/.test(file) && file !== __filename;
}

/** Vite runs the project's settings from a bundle in `.vite-temp`. */
function isProjectFile(file: string): boolean {
  return isFile(file) && (!file.includes("/node_modules/") || file.includes("/.vite-temp/"));
}
