// The other workspaces that a tool reaches into. The hook takes the event there too, and each judges its own files.
import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import {
  findCheckoutTop,
  listCheckoutTops,
  listSiblingRoots,
  nameRepository,
} from "../../../shared/location/checkouts";
import { CONTROL_DIR, findHoldingRoot, isInside } from "../../../shared/location/root";
import { stateFiles, stateHomeOf, type Workspace } from "../../../shared/location/workspace";
import type { SimpleCommand } from "../../base/shell/commands";
import { effectsOf, gitVerb } from "../../base/shell/effects";
import { ourCallIn } from "../../base/shell/our-calls";
import type { HookedAgent } from "../../state/agents/agent";
import type { Registry } from "../../state/agents/registry";
import { recordToolEnd } from "../../state/journal/tools";
import { toByteString } from "../../storage/workspace/names";
import { findParentWorkspace, toSiblingWorkspace } from "../../storage/workspace/parent";

const MAX_PLACES = 50;

/** Lists the other workspaces in which a shell line runs something that may write, or names a file to it. */
export function listReachedRoots(workspace: Workspace, commands: SimpleCommand[]): string[] {
  const places = [...new Set(commands.flatMap(listPlaces))];
  if (places.length === 0) return [];
  const nested = listNestedRoots(workspace);
  const elsewhere = places.filter(
    (path) => !isInside(workspace.root, path) || nested.some((root) => isInside(root, path)),
  );
  // A workspace that is about to be removed cannot keep the record of that, so this one judges it.
  const removed = commands.flatMap((command) => effectsOf(command).writes.map(({ path }) => path));
  return [...new Set(elsewhere.slice(0, MAX_PLACES).map((path) => findRootOf(workspace, path)))].filter(
    (root) => root !== workspace.root && !removed.some((path) => isInside(path, root)) && isSupervised(workspace, root),
  );
}

/** Lists the repository's other checkouts that lie inside this workspace. */
export function listNestedRoots({ root }: Workspace): string[] {
  return listCheckoutTops(root).filter((top) => top !== root && isInside(root, top));
}

/** Returns those of these absolute paths that lie in the repository's other checkouts. */
export function listInOtherCheckouts(workspace: Workspace, paths: string[]): string[] {
  const siblings = listSiblingRoots(workspace.root);
  return siblings.length === 0 ? [] : paths.filter((path) => siblings.includes(findRootOf(workspace, path)));
}

/** Whether another workspace judges what the command does to this file, which is an absolute byte string. */
export function isJudgedElsewhere({ root }: Workspace, reaches: string[] | undefined, path: string): boolean {
  const holds = (each: string): boolean => isInside(toByteString(each), path);
  // A workspace in a subfolder shares its files with this one, and a nested checkout does not.
  const isNestedCheckout = (each: string): boolean =>
    isInside(root, each) && findCheckoutTop(each) !== findCheckoutTop(root);
  return (reaches ?? []).some((each) => holds(each) && (!holds(root) || isNestedCheckout(each)));
}

/** Lays what has changed in a new worktree to the command that made it. No hook could announce that command here. */
export function recordFirstCommand(registry: Registry, agent: HookedAgent): undefined {
  const top = findCheckoutTop(registry.workspace.root) ?? registry.workspace.root;
  const startedMs = statSync(join(top, ".git"), { throwIfNoEntry: false })?.ctimeMs ?? registry.now.wallMs;
  const action = { key: "shell", startedMs: Math.floor(startedMs), mayWrite: true, writes: [], names: [], calls: [] };
  recordToolEnd(registry, agent, { kind: "shell", ...action }, true);
}

/** Whether the line's call of ours is for this workspace, and not for one that it changes into. */
export function isCallFor(workspace: Workspace, commands: SimpleCommand[]): boolean {
  const root = findRootOf(workspace, commands.find(ourCallIn)?.cwd ?? workspace.root);
  return root === workspace.root || !isSupervised(workspace, root);
}

function listPlaces(command: SimpleCommand): string[] {
  const call = ourCallIn(command);
  if (call) return [resolve(command.cwd, call.options.get("--dir") ?? ".")];
  if (gitVerb(command) === "worktree") return [];
  const { mayWrite, writes, names } = effectsOf(command);
  const named = [...writes, ...names].map(({ path, isGlob }) => (isGlob ? dirname(path) : path));
  return mayWrite ? [command.cwd, ...named].filter((path) => !path.includes("\0")) : [];
}

function findRootOf(workspace: Workspace, path: string): string {
  return findHoldingRoot(path, { PLAN_AUDITOR_HOME: stateHomeOf(workspace) });
}

function isSupervised(workspace: Workspace, root: string): boolean {
  if (nameRepository(root) === nameRepository(workspace.root)) return true;
  if (findCheckoutTop(root) === undefined && !existsSync(join(root, CONTROL_DIR))) return false;
  const other = toSiblingWorkspace(workspace, root);
  return [other, findParentWorkspace(other)].some((each) => each && existsSync(stateFiles(each).ledger));
}
