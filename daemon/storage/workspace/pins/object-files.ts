// Finds the files in which git keeps objects. No git command tells that without listing the whole history.

import { closeSync, existsSync, openSync, readSync } from "node:fs";
import { join, resolve } from "node:path";
import { ignoring } from "../../../../shared/errors";
import { readIfPresent } from "../../../base/support/files";
import { listFolder } from "../tree";
import { findRow } from "./sorted-rows";

/** A version 2 pack index starts with this, then 256 running counts by an id's first byte, then the sorted ids. */
const INDEX_SIGNATURE = "ff744f6300000002";
const [COUNTS_AT, IDS_AT] = [8, 8 + 256 * 4];

export interface ObjectFiles {
  /** Where each file is, by its path within an object folder. */
  files: Map<string, string>;
  missing: string[];
}

/** Lists a repository's object folder, and those that it borrows from. */
export function listObjectFolders(gitFolder: string): string[] {
  const own = join(gitFolder, "objects");
  const alternates = readIfPresent(join(own, "info/alternates"))?.match(/^[^#\n].*/gm) ?? [];
  return [own, ...alternates.map((folder) => resolve(own, folder))];
}

/** Returns the packs and loose objects that hold these objects, and the ids that none holds. */
export function locateObjects(folders: string[], ids: string[]): ObjectFiles {
  const files = new Map<string, string>();
  let missing = ids;
  for (const folder of folders) {
    // Listed before the packs, so that an object which git packs meanwhile is in one or the other.
    const loose = new Set(missing.length > 0 ? listObjectFiles(folder) : []);
    for (const name of listFolder(join(folder, "pack")).sort()) {
      const [index, pack] = [`pack/${name}`, `pack/${name.replace(/idx$/, "pack")}`];
      if (!/^\w.*\.idx$/.test(name) || !existsSync(join(folder, pack))) continue;
      const rest = ignoring(["ENOENT", "EACCES"], () => dropIndexed(join(folder, index), missing)) ?? missing;
      if (rest.length < missing.length) files.set(pack, join(folder, pack)).set(index, join(folder, index));
      missing = rest;
    }
    missing = missing.filter((id) => {
      const name = `${id.slice(0, 2)}/${id.slice(2)}`;
      return !(loose.has(name) && files.set(name, join(folder, name)));
    });
  }
  return { files, missing };
}

/** Lists the packs, their indexes and the loose objects, by their paths within the folder. */
export function listObjectFiles(folder: string): string[] {
  const parts = listFolder(folder).filter((name) => name !== "info");
  return parts.flatMap((part) => listFolder(join(folder, part)).map((name) => `${part}/${name}`));
}

/** Returns the ids that a pack's index lacks. An index may be huge, so only one part of it is in memory at a time. */
function dropIndexed(index: string, ids: string[]): string[] {
  const file = openSync(index, "r");
  const read = (at: number, length: number): Buffer => {
    const bytes = Buffer.allocUnsafe(length);
    return bytes.subarray(0, readSync(file, bytes, 0, length, at));
  };
  try {
    const header = read(0, IDS_AT);
    if (header.length < IDS_AT || header.toString("hex", 0, COUNTS_AT) !== INDEX_SIGNATURE) return ids;
    const countUpTo = (byte: number): number => (byte < 0 ? 0 : header.readUInt32BE(COUNTS_AT + 4 * byte));
    const byFirstByte = Array.from({ length: 256 }, (): string[] => []);
    for (const id of ids) byFirstByte[Number.parseInt(id.slice(0, 2), 16)]?.push(id);
    const width = (ids[0]?.length ?? 0) / 2;
    return byFirstByte.flatMap((group, byte) => {
      const [start, end] = [countUpTo(byte - 1), countUpTo(byte)];
      if (group.length === 0 || end <= start) return group;
      const rows = read(IDS_AT + start * width, (end - start) * width);
      return group.filter((id) => findRow(rows, width, id) === undefined);
    });
  } finally {
    closeSync(file);
  }
}
