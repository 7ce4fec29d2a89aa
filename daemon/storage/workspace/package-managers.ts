// The files by which package managers are known, and told what to install.
import { existsSync } from "node:fs";
import { join, posix } from "node:path";
import type { SetupCommand } from "../../../shared/protocol/setup";

/** For each language, the first lock file that is there decides. Each command installs just what its file says. */
const INSTALLERS: [files: string[], command: string][][] = [
  [
    [["pnpm-lock.yaml"], "pnpm install --frozen-lockfile"],
    [["yarn.lock", ".yarnrc.yml"], "yarn install --immutable"],
    [["yarn.lock"], "yarn install --frozen-lockfile"],
    [["bun.lock"], "bun install --frozen-lockfile"],
    [["bun.lockb"], "bun install --frozen-lockfile"],
    [["package-lock.json"], "npm ci"],
    [["npm-shrinkwrap.json"], "npm ci"],
  ],
  [
    [["uv.lock"], "uv sync --locked"],
    // The checks look for the environment in the project.
    [["poetry.lock"], "env POETRY_VIRTUALENVS_IN_PROJECT=true poetry install"],
    [["pdm.lock"], "pdm sync"],
    [["Pipfile.lock"], "env PIPENV_VENV_IN_PROJECT=1 pipenv sync --dev"],
  ],
  [[["Gemfile.lock"], "bundle install"]],
  [[["composer.lock"], "composer install --no-interaction"]],
  [[["mix.lock"], "mix deps.get"]],
];

const LOCK_FILES = INSTALLERS.flat().map(([[name]]) => name);
const MANIFESTS = [
  ..."package.json package.yaml package.json5 pnpm-workspace.yaml .npmrc .yarnrc .yarnrc.yml bunfig.toml".split(" "),
  ...".pnpmfile.cjs .pnpmfile.mjs .corepack.env .nvmrc .node-version binding.gyp deno.json deno.lock".split(" "),
  ..."pyproject.toml setup.py setup.cfg Pipfile uv.toml poetry.toml pdm.toml pip.conf .python-version".split(" "),
  ..."Gemfile composer.json auth.json mix.exs go.mod go.sum go.work Cargo.toml Cargo.lock".split(" "),
  ..."environment.yml .tool-versions mise.toml .mise.toml Makefile GNUmakefile makefile justfile".split(" "),
];
const OTHER_MANIFESTS =
  /(?:^|\/)(?:(?:requirements|constraints)[^/]*\.(?:txt|in)|requirements\/.+|[^/]+\.gemspec|patches\/.+\.patch|\.yarn\/(?:releases|plugins)\/.+|\.(?:bundle|cargo)\/config[^/]*)$/;

/** Suggests the command that installs what the lock files in `root` name. */
export function findSetupCommand(root: string): SetupCommand | undefined {
  const commands = INSTALLERS.flatMap(
    (rows) => rows.find(([files]) => files.every((name) => existsSync(join(root, name))))?.[1] ?? [],
  );
  return commands.length > 1 ? ["sh", "-c", commands.join(" && ")] : commands[0];
}

export function isLockFile(path: string): boolean {
  return LOCK_FILES.includes(posix.basename(path));
}

/** Whether the file can decide what an installation fetches or runs. */
export function isManifest(path: string): boolean {
  return isLockFile(path) || MANIFESTS.includes(posix.basename(path)) || OTHER_MANIFESTS.test(path);
}
