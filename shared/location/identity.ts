import { type BigIntStats, chmodSync, existsSync, statfsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { ignoring } from "../errors";

// Magic numbers from statfs(2): NFS, SMB, CIFS, SMB2, FUSE, 9P, FAT, exFAT and vboxsf.
const UNSTABLE_VOLUMES = [
  0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x65735546, 0x01021997, 0x4d44, 0x2011bab0, 0x786f4256,
];
const OVERLAY_VOLUME = 0x794c7630;

/**
 * Names a workspace by its root folder's inode and birth time, which follow a move and differ for a fresh clone.
 * The name is part of the stored format: it is the workspace's folder under `workspacesDir`.
 */
export function workspaceId(root: string, workspacesDir: string): string {
  const volume = statfsSync(root).type;
  const stats = statSync(root, { bigint: true });
  if (UNSTABLE_VOLUMES.includes(volume) || !hasBirthTime(root, stats)) return `path-${shortHash(root)}`;
  if (volume !== OVERLAY_VOLUME || existsSync(join(workspacesDir, inodeId(stats)))) return inodeId(stats);
  // A folder from a container's image is born again at its first write. Have that happen before it is named.
  ignoring(["EPERM", "EROFS"], () => chmodSync(root, Number(stats.mode)));
  return inodeId(statSync(root, { bigint: true }));
}

function inodeId(stats: BigIntStats): string {
  return `${stats.ino.toString(36)}-${stats.birthtimeNs.toString(36)}`;
}

// Where the system has no birth times Node reports the change time instead, so the two are equal for every folder.
function hasBirthTime(folder: string, stats: BigIntStats): boolean {
  if (stats.birthtimeNs === 0n) return false;
  for (let path = folder, next = stats; next.birthtimeNs === next.ctimeNs; next = statSync(path, { bigint: true })) {
    if (path === dirname(path)) return false;
    path = dirname(path);
  }
  return true;
}

/** 64-bit FNV-1a. It only names files, and spares every command the cost of loading node:crypto. */
export function shortHash(text: string): string {
  // In two halves, since BigInt is slow. The prime is 2^40 + 0x1b3.
  let [high, low] = [0xcbf29ce4, 0x84222325];
  const bytes = Buffer.from(text);
  for (let index = 0; index < bytes.length; index++) {
    low = (low ^ (bytes[index] as number)) >>> 0;
    const product = low * 0x1b3;
    high = (Math.imul(high, 0x1b3) + (low << 8) + Math.floor(product / 2 ** 32)) >>> 0;
    low = product >>> 0;
  }
  return high.toString(16).padStart(8, "0") + low.toString(16).padStart(8, "0");
}
