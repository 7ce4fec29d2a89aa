// A linked worktree of a project, which `hookedAgent` takes in place of the project.
import { join } from "node:path";

export function addCheckout(project, name: string, ...options: string[]) {
  const root = join(project.base, name);
  project.git("worktree", "add", "-q", ...options, root);
  const inside = (files) =>
    Object.fromEntries(Object.entries(files).map(([file, text]) => [`../${name}/${file}`, text]));
  return {
    root,
    env: project.env,
    isWarm: true,
    path: (file) => join(root, file),
    read: (file) => project.read(`../${name}/${file}`),
    write: (files) => project.write(inside(files)),
    git: (...args) => project.git("-C", root, ...args),
    client: (more = {}) => project.client({ dir: root, cwd: root, ...more }),
    cli: (args, more = {}) => project.cli(args, { cwd: root, ...more }),
    ok: (args, more = {}) => project.ok(args, { cwd: root, ...more }),
  };
}
