const FORM_FEED = 12;

/** One message in node-ipc's wire format. JSON escapes form feeds, so the delimiter cannot occur inside. */
export function encodeFrame(type: string, data: unknown): string {
  return `${JSON.stringify({ type, data })}\f`;
}

/** Cuts a byte stream into frames, holding at most `maxBytes` of an unfinished one. */
export class FrameSplitter {
  private pieces: Buffer[] = [];
  pendingBytes = 0;
  /** Set once a frame has passed the limit. The stream cannot be read further. */
  overflowed = false;

  constructor(private readonly maxBytes: number) {}

  push(chunk: Buffer): Buffer[] {
    const frames: Buffer[] = [];
    for (let start = 0; start < chunk.length && !this.overflowed; ) {
      const end = chunk.indexOf(FORM_FEED, start);
      const piece = chunk.subarray(start, end === -1 ? chunk.length : end);
      start += piece.length + 1;
      this.overflowed = this.pendingBytes + piece.length > this.maxBytes;
      if (end === -1 && !this.overflowed) {
        this.pieces.push(piece);
        this.pendingBytes += piece.length;
        break;
      }
      if (!this.overflowed) frames.push(this.pieces.length === 0 ? piece : Buffer.concat([...this.pieces, piece]));
      this.discard();
    }
    return frames;
  }

  /** Drops the unfinished frame. */
  discard(): void {
    this.pieces = [];
    this.pendingBytes = 0;
  }
}
