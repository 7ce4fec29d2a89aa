// Runs in the copies worker. Lays a workspace out somewhere else, so that checks can run on other files than its own.
import { lchownSync, mkdirSync, readdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CONTROL_DIR } from "../../shared/location/root";
import { ContentStore } from "../contents/store";
import { explainingScanErrors } from "../workspace/fingerprint";
import { listAllFiles } from "../workspace/list-files";
import { systemPath, toText } from "../workspace/names";
import { folderOf, foldersOf, listIgnored, withoutDependencies } from "../workspace/tree";
import { Copier } from "./copier";
import { mirrorSurroundings } from "./surroundings";

/** One file of the copy that is not the workspace's. */
export interface Edit {
  path: string;
  /** As in a manifest. Null removes it. */
  content: string | null;
  /** If that content was not kept, the workspace's will do. */
  isOptional?: boolean;
}

export interface CopyRequest {
  root: string;
  /** An empty folder, which will hold the copy and stand-ins for what lies around the workspace. */
  folder: string;
  contents: string;
  edits: Edit[];
  /** Who the checks will run as, if not as us. */
  owner: { uid: number; gid: number } | undefined;
}

/** Returns the copy's root. */
export function makeCopy({ root, folder, contents, edits, owner }: CopyRequest): string {
  return explainingScanErrors(() => {
    const copy = mirrorSurroundings(root, folder);
    applyEdits(copyTree(root, copy), new ContentStore(contents), edits);
    if (owner) handOver(folder, owner);
    return copy;
  });
}

/** Copies the working files, and gives the copy what it needs of the ignored ones. */
export function copyTree(root: string, copy: string, copiesPackages: boolean = false): Copier {
  const copier = new Copier(root, copy, copiesPackages);
  const files = withoutDependencies(listAllFiles(root));
  for (const inner of foldersOf(files)) mkdirSync(systemPath(copy, inner), { recursive: true });
  // What was built comes first, so that a build tool takes it for older than its source.
  for (const entry of listIgnored(root, files)) copier.copyIgnored(entry, [`${CONTROL_DIR}/snapshots`]);
  for (const { path } of files) copier.copyFile(path);
  return copier;
}

export function applyEdits(copier: Copier, store: ContentStore, edits: Edit[]): void {
  for (const { path, content, isOptional } of edits) {
    const bytes = content && (isOptional ? store.find(content.slice(1)) : store.read(content.slice(1), toText(path)));
    if (bytes === undefined) continue;
    const target = systemPath(copier.copy, path);
    // A link on the way would lead the edit out of the copy.
    if (!copier.makeRealFolder(folderOf(path), bytes !== null)) continue;
    rmSync(target, { recursive: true, force: true });
    if (!bytes) copier.removeIfEmpty(folderOf(path));
    else if (content[0] === "l") symlinkSync(copier.retarget(path, bytes.toString()), target);
    else writeFileSync(target, bytes, { mode: content[0] === "x" ? 0o755 : 0o644 });
  }
}

function handOver(path: string, owner: NonNullable<CopyRequest["owner"]>): void {
  lchownSync(path, owner.uid, owner.gid);
  for (const entry of readdirSync(path, { withFileTypes: true })) {
    if (entry.isDirectory()) handOver(join(path, entry.name), owner);
    else lchownSync(join(path, entry.name), owner.uid, owner.gid);
  }
}
