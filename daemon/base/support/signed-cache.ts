// The bytes of a cache that must not be forged.

import { deserialize, serialize } from "node:v8";
import { isSigned, sha256, sign } from "./digest";

const MAC_LENGTH = 64;
/** V8's format version, so that a cache which this Node cannot read counts as none. */
const VERSION = serialize(null).toString("hex");

export function packSigned(key: Uint8Array, domain: string, value: unknown): Buffer {
  const body = serialize(value);
  return Buffer.concat([Buffer.from(sign(key, `${domain}-${VERSION}`, sha256(body))), body]);
}

/** Returns undefined unless `packSigned` made these bytes, with this key and domain. */
export function unpackSigned<T>(key: Uint8Array, domain: string, bytes: Uint8Array): T | undefined {
  const [mac, body] = [Buffer.from(bytes.subarray(0, MAC_LENGTH)).toString("latin1"), bytes.subarray(MAC_LENGTH)];
  return isSigned(key, `${domain}-${VERSION}`, sha256(body), mac) ? deserialize(body) : undefined;
}
