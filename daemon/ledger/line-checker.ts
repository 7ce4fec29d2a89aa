// A record's hash and signature, as record.ts defines them, worked out from its line of bytes. For a short message
// two one-shot hashes over ready-made pads cost a third of what createHmac does.
import { hash } from "node:crypto";
import { BODY_START, MAC_LENGTH } from "./record";

const DOMAIN = "plan-auditor/record/v1\0";
const BLOCK_BYTES = 64;
const DIGEST_BYTES = 32;

export class LineChecker {
  /** What HMAC (RFC 2104) hashes before the body, and before the inner digest. */
  private readonly innerPrefix: Buffer;
  private readonly outer: Buffer;
  private scratch = new Uint8Array(0);

  constructor(key: Uint8Array) {
    const block = Buffer.alloc(BLOCK_BYTES);
    block.set(key.length > BLOCK_BYTES ? hash("sha256", key, "buffer") : key);
    this.innerPrefix = Buffer.concat([block.map((byte) => byte ^ 0x36), Buffer.from(DOMAIN)]);
    this.outer = Buffer.concat([block.map((byte) => byte ^ 0x5c), Buffer.alloc(DIGEST_BYTES)]);
  }

  hashOf(line: Uint8Array): string {
    this.copy(line, 0).copyWithin(1, 0, MAC_LENGTH);
    return hash("sha256", new Uint8Array(this.scratch.buffer, 1, line.length - 1));
  }

  isSigned(line: Uint8Array): boolean {
    const at = this.innerPrefix.length - BODY_START;
    this.copy(line, at).set(this.innerPrefix);
    const inner = hash("sha256", new Uint8Array(this.scratch.buffer, 0, at + line.length), "binary");
    for (let index = 0; index < DIGEST_BYTES; index++) this.outer[BLOCK_BYTES + index] = inner.charCodeAt(index);
    return holdsAt(line, 0, hash("sha256", this.outer));
  }

  private copy(line: Uint8Array, at: number): Uint8Array {
    if (this.scratch.length < at + line.length) this.scratch = new Uint8Array(2 * (at + line.length));
    this.scratch.set(line, at);
    return this.scratch;
  }
}

/** Whether the bytes from `at` on are this ASCII text. It takes as long whichever of them differs. */
export function holdsAt(bytes: Uint8Array, at: number, text: string): boolean {
  let difference = 0;
  for (let index = 0; index < text.length; index++) difference |= text.charCodeAt(index) ^ (bytes[at + index] ?? 0);
  return difference === 0;
}
