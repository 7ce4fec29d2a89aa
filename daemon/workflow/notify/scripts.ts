// The notify command's scripts, as they were sealed.
import { mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { isInside } from "../../../shared/location/root";
import type { NotifyCommand } from "../../../shared/protocol/notify";
import type { PinnedScript, SealedCommand } from "../../state/context/outbox";
import { hashScript, readScript } from "../../state/context/pin-scripts";
import type { Services } from "../../state/context/services";

export const SEAL_AGAIN = "To allow it, the operator reads it and runs: plan-auditor notify seal";

export function toArgv(command: NotifyCommand): string[] {
  return typeof command === "string" ? ["/bin/sh", "-c", command] : command;
}

export function toSealedRoot({ repository }: Services, { worktree }: SealedCommand): string {
  return worktree ?? repository.workspace.root;
}

export function listChangedScripts(scripts: PinnedScript[], root: string): string[] {
  return scripts.filter(({ path, sha256 }) => hashScript(readScript(root, path)) !== sha256).map(({ path }) => path);
}

/** Puts the very bytes that it has checked into `folder`. Throws if a script is not as it was sealed. */
export function copyScripts(scripts: PinnedScript[], root: string, folder: string): void {
  for (const { path, sha256 } of scripts) {
    const content = readScript(root, path);
    if (hashScript(content) !== sha256) throw new Error(`it was not run, since ${path} is not as it was sealed`);
    const source = resolve(root, path);
    if (!content || !isInside(root, source)) continue;
    const copy = join(folder, relative(root, source));
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, content, { mode: statSync(source).mode & 0o700 });
  }
}
