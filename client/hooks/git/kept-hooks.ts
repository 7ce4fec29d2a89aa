// A hook that cannot take lines of shell moves to a folder beside the hooks, and is run from there. It keeps its name
// and its depth, and links stand in for its neighbours, because hooks find their way by their own path.
import { lstatSync, mkdirSync, readdirSync, readlinkSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ignoring, UserError } from "../../../shared/errors";

const SUFFIX = "-before-plan-auditor";

/** The script that takes the hook's place. */
export function forwarderFor(file: string): string {
  return [
    "#!/bin/sh",
    `kept="$(CDPATH= cd -- "$(dirname -- "$0")" && pwd -P)${SUFFIX}/${basename(file)}"`,
    '[ ! -x "$kept" ] || exec "$kept" "$@"\n',
  ].join("\n");
}

export function keptPath(file: string): string {
  return join(dirname(file) + SUFFIX, basename(file));
}

export function isPresent(path: string): boolean {
  return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
}

export function keepAside(file: string): void {
  const kept = keptPath(file);
  if (isPresent(kept) && !isStandIn(file)) {
    const message = `${file} has been replaced since an earlier hook was kept as ${kept}`;
    throw new UserError("already_exists", message, "Remove the one that you no longer want, then install again.");
  }
  mkdirSync(dirname(kept), { recursive: true });
  renameSync(file, kept);
  for (const name of readdirSync(dirname(file))) {
    const neighbour = join(dirname(file), name);
    if (!name.endsWith(".sample") && !isPresent(keptPath(neighbour)))
      symlinkSync(standInTarget(neighbour), keptPath(neighbour));
  }
}

export function bringBack(file: string): void {
  const kept = keptPath(file);
  if (isPresent(kept) && !isStandIn(file)) renameSync(kept, file);
  else rmSync(file);
  const left = ignoring(["ENOENT"], () => readdirSync(dirname(kept))) ?? [];
  if (left.every((name) => isStandIn(join(dirname(file), name))))
    rmSync(dirname(kept), { recursive: true, force: true });
}

function isStandIn(file: string): boolean {
  return ignoring(["EINVAL", "ENOENT"], () => readlinkSync(keptPath(file))) === standInTarget(file);
}

function standInTarget(file: string): string {
  return join("..", basename(dirname(file)), basename(file));
}
