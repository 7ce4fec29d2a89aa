/** The most bytes that make a safe integer. */
const HEAD_BYTES = 6;

/** Searches sorted rows of `width` bytes for the one that starts with the hex `key`. Returns its offset, or undefined. */
export function findRow(rows: Buffer, width: number, key: string): number | undefined {
  const head = Number.parseInt(key.slice(0, 2 * HEAD_BYTES), 16);
  const count = Math.floor(rows.length / width);
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >>> 1;
    if (rows.readUIntBE(middle * width, HEAD_BYTES) < head) low = middle + 1;
    else high = middle;
  }
  for (let at = low * width; at < count * width && rows.readUIntBE(at, HEAD_BYTES) === head; at += width)
    if (rows.toString("hex", at, at + key.length / 2) === key) return at;
  return undefined;
}
