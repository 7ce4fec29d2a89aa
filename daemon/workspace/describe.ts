import { existsSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../../shared/errors";
import { CONTROL_DIR } from "../../shared/location/root";
import type { WorkspaceReport } from "../../shared/schemas/doctor";
import { capped } from "../../shared/text";
import { findProgram } from "../checks/programs";
import { git } from "./git";
import { ALWAYS_IGNORED } from "./ignore-rules";
import { listFiles } from "./list-files";
import { toText } from "./names";

const TOOLS = ["git", "python", "python3", "node", "npm", "cargo", "go", "pytest", "make", "docker", "gcc", "clang"];

const LANGUAGE_BY_FILE = {
  "tsconfig.json": "typescript",
  "package.json": "javascript",
  "pyproject.toml": "python",
  "setup.py": "python",
  "requirements.txt": "python",
  "go.mod": "go",
  "Cargo.toml": "rust",
};

/** The `workspace` part of the doctor's report. Its size does not depend on the workspace's. */
export function describeWorkspace({
  root,
  searchPath,
}: {
  root: string;
  searchPath: string | undefined;
}): WorkspaceReport {
  const files = listIfPossible(root);
  return {
    repository_root: root,
    git: describeGit(root),
    exists_files: capped(files.sort()).map(toText),
    file_count: files.length,
    language: Object.entries(LANGUAGE_BY_FILE).find(([file]) => existsSync(join(root, file)))?.[1] ?? null,
    available_tools: Object.fromEntries(TOOLS.map((tool) => [tool, findProgram(tool, root, searchPath) !== undefined])),
  };
}

// When a verdict depends on the listing, the assessment reports why it failed.
function listIfPossible(root: string): string[] {
  try {
    return listFiles(root);
  } catch (error) {
    if (hasCode(error, "scan_failed", "limit_exceeded")) return [];
    throw error;
  }
}

function describeGit(root: string): WorkspaceReport["git"] {
  const args = ["status", "--porcelain=v2", "--branch", "--no-renames", "-z", "--", ".", `:!${CONTROL_DIR}`];
  const { status, stdout } = git(root, ...args);
  const lines = stdout.toString().split("\0");
  // git-status(1): a changed entry has 8 fields before its path, an unmerged one 10, an untracked one 1.
  const valuesOf = (start: string, fields: number): string[] =>
    lines.filter((line) => line.startsWith(`${start} `)).map((line) => line.split(" ").slice(fields).join(" "));
  const header = (name: string): string | null =>
    valuesOf(`# ${name}`, 2).find((value) => !/^\(.*\)$/.test(value)) ?? null;
  const dirty = [...valuesOf("1", 8), ...valuesOf("u", 10)];
  const untracked = valuesOf("?", 1).filter((path) => !path.split("/").some((part) => ALWAYS_IGNORED.includes(part)));
  return {
    is_repo: status === 0,
    branch: header("branch.head"),
    head_sha: header("branch.oid"),
    dirty_files: capped(dirty),
    dirty_count: dirty.length,
    untracked: capped(untracked),
    untracked_count: untracked.length,
  };
}
