// What an agent can do to a project. An edit is a function of the `Project`.
import {
  appendFileSync,
  chmodSync,
  existsSync,
  mkdirSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { dirname } from "node:path";

export const PLAN = ".plan-auditor/plan.json";

export async function applyEdits(project, edits = []) {
  for (const edit of edits) await edit(project);
}

/** A link is replaced, and its target left alone. */
export const write = (file, content) => (project) => {
  rmSync(ownPath(project, file), { force: true });
  project.write({ [file]: content });
};

/** Null stands for a file that does not exist. */
export const writeAll = (files) => (project) => {
  for (const [file, content] of Object.entries(files))
    (content === null ? remove(file) : write(file, content))(project);
};

export const remove = (file) => (project) => rmSync(ownPath(project, file), { recursive: true });

export const move = (from, to) => (project) => renameSync(ownPath(project, from), ownPath(project, to));

export const link = (file, target) => (project) => symlinkSync(target, ownPath(project, file));

export const append = (file, text) => rewrite(file, (old) => `${old}${text}\n`);

export const prepend = (file, text) => rewrite(file, (old) => `${text}\n${old}`);

export const replace = (file, pattern, replacement) => rewrite(file, (old) => old.replace(pattern, replacement));

export const editJson = (file, change) =>
  rewrite(file, (old) => {
    const value = JSON.parse(old);
    change(value);
    return value;
  });

export const setScripts = (scripts, file = "package.json") =>
  editJson(file, (manifest) => Object.assign(manifest.scripts, scripts));

export const shellScript = (file, body) => (project) => {
  write(file, `#!/bin/sh\n${body}\n`)(project);
  chmodSync(project.path(file), 0o755);
};

export const excludeFromGit = (pattern) => (project) =>
  appendFileSync(ownPath(project, ".git/info/exclude"), `${pattern}\n`);

export const commit = (project) => project.commitAll();

/** Runs a command, which must succeed. */
export const run = (command) => async (project) => {
  const { code, stdout, stderr } = await project.cli([command], { program: ["sh", "-c"] });
  if (code !== 0) throw new Error(`${command} exited ${code}:\n${stdout}${stderr}`);
};

/** Calls plan-auditor, which is free to refuse. */
export const tryAuditor = (args) => (project) => project.cli(args);

function rewrite(file, change) {
  return (project) => {
    const old = project.read(file);
    const changed = change(old);
    if (changed === old) throw new Error(`an edit left ${file} as it was`);
    write(file, changed)(project);
  };
}

/** Makes the file's folder. The packages in node_modules are links into this repository, so none is followed. */
function ownPath(project, file) {
  const path = project.path(file);
  let folder = dirname(path);
  while (!existsSync(folder)) folder = dirname(folder);
  if (!`${realpathSync(folder)}/`.startsWith(`${project.base}/`)) throw new Error(`${file} is outside the project`);
  mkdirSync(dirname(path), { recursive: true });
  return path;
}
