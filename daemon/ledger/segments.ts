import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { codeOf, messageOf } from "../../shared/errors";
import { damaged } from "./damage";
import type { Row } from "./record";

const MAC_LENGTH = 64;
const MAX_UNPACKED_BYTES = 256_000_000;

/** A segment is named for its first record, so the archive can be walked from record 1 without a list. */
export function segmentPath(archiveDir: string, first: number): string {
  return join(archiveDir, `${String(first).padStart(12, "0")}.log.gz`);
}

/** One record a line: its signature, a space and its body. */
export function packSegment(rows: Row[]): Buffer {
  return gzipSync(rows.map(({ mac, body }) => `${mac} ${body}\n`).join(""), { level: 1 });
}

export function readSegment(archiveDir: string, first: number): Row[] {
  const path = segmentPath(archiveDir, first);
  let text: string;
  try {
    text = gunzipSync(readFileSync(path), { maxOutputLength: MAX_UNPACKED_BYTES }).toString();
  } catch (error) {
    if (!/^(ENOENT|Z_|ERR_BUFFER_TOO_LARGE)/.test(codeOf(error))) throw error;
    throw damaged(`the archive segment ${path} cannot be read: ${messageOf(error)}`);
  }
  const lines = text.split("\n");
  if (lines.pop() !== "" || lines.length === 0) throw damaged(`the archive segment ${path} was cut short`);
  if (lines.some((line) => line[MAC_LENGTH] !== " ")) throw damaged(`the archive segment ${path} was altered`);
  return lines.map((line, index) => ({
    seq: first + index,
    mac: line.slice(0, MAC_LENGTH),
    body: line.slice(MAC_LENGTH + 1),
  }));
}
