// Worktrees of a test's project, each of which can stand in for the project.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { join, relative } from "node:path";

/** Adds a worktree, by default beside the project and on a new branch of its name. */
export function addWorktree(project, name: string, { at = `../${name}`, flags = ["-b", name], folder = "" } = {}) {
  project.git("worktree", "add", "-q", ...flags, at);
  const root = join(project.path(at), folder);
  const fromProject = (file: string) => relative(project.root, join(root, file));
  return {
    root,
    env: project.env,
    isWarm: project.isWarm,
    path: (file: string) => join(root, file),
    write: (files) =>
      project.write(Object.fromEntries(Object.entries(files).map(([file, text]) => [fromProject(file), text]))),
    git: (...args: string[]) => project.git("-C", root, ...args),
    cli: (args, options = {}) => project.cli(args, { cwd: root, ...options }),
    ok: (args, options = {}) => project.ok(args, { cwd: root, ...options }),
    client: () => project.client({ dir: root, cwd: root }),
  };
}

/** Thirty numbered lines, with some replaced. */
export function linesWith(replaced: Record<number, string> = {}): string {
  return Array.from({ length: 30 }, (_, at) => `${replaced[at + 1] ?? at + 1}\n`).join("");
}

/** Every file under these folders, git's own too, with its content. */
export function readAllFiles(...folders: string[]): Record<string, string> {
  const paths = folders.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: "utf8" }).map((name) => join(folder, name)),
  );
  return Object.fromEntries(
    paths.filter((path) => statSync(path).isFile()).map((path) => [path, readFileSync(path, "latin1")]),
  );
}
