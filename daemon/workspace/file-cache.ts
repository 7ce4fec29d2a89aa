// The cache decides which files are not read, so a forged one could hide an edit. It is signed.
import { readFileSync } from "node:fs";
import { deserialize, serialize } from "node:v8";
import { ignoring } from "../../shared/errors";
import { isSigned, sha256, sign } from "../support/digest";
import { offerCache } from "../support/files";
import type { StoredTable } from "./file-table";

const MAC_LENGTH = 64;
/** Has V8's format version in it, so that a cache which this Node cannot read counts as none. */
const DOMAIN = `file-tables-${serialize(null).toString("hex")}`;

export function loadTables(path: string, key: Uint8Array): StoredTable[] {
  const bytes = ignoring(["ENOENT"], () => readFileSync(path)) ?? Buffer.alloc(0);
  const [mac, body] = [bytes.toString("latin1", 0, MAC_LENGTH), bytes.subarray(MAC_LENGTH)];
  return isSigned(key, DOMAIN, sha256(body), mac) ? deserialize(body) : [];
}

export function saveTables(path: string, key: Uint8Array, tables: StoredTable[]): void {
  const body = serialize(tables);
  offerCache(path, Buffer.concat([Buffer.from(sign(key, DOMAIN, sha256(body))), body]));
}
