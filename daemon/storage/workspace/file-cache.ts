// The cache decides which files are not read, so a forged one could hide an edit. It is signed.

import { readFileSync } from "node:fs";
import { ignoring } from "../../../shared/errors";
import { offerCache } from "../../base/support/files";
import { packSigned, unpackSigned } from "../../base/support/signed-cache";
import type { ContentRef } from "./content-ref";
import type { StoredTable } from "./file-table";

const DOMAIN = "files";

/** One long string is written and read far faster than many short ones. */
type PackedTable = Omit<StoredTable, "contents"> & { contents: string };

export function loadTables(path: string, key: Uint8Array): StoredTable[] {
  const bytes = ignoring(["ENOENT"], () => readFileSync(path)) ?? Buffer.alloc(0);
  const tables = unpackSigned<PackedTable[]>(key, DOMAIN, bytes) ?? [];
  return tables.map((table) => ({
    ...table,
    contents: table.contents.split(",").map((each) => (each as ContentRef) || undefined),
  }));
}

export function saveTables(path: string, key: Uint8Array, tables: StoredTable[]): void {
  const packed = tables.map((table): PackedTable => ({ ...table, contents: table.contents.join() }));
  offerCache(path, packSigned(key, DOMAIN, packed));
}
