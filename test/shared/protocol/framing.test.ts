import fc from "fast-check";
import { expect, test } from "vitest";
import { encodeFrame, FrameSplitter } from "../../../shared/protocol/framing";

const RUNS = { seed: 20, numRuns: 500 };
const cuts = fc.array(fc.nat(), { maxLength: 30 });

function chunksOf(text, offsets) {
  const bytes = Buffer.from(text);
  const ends = [...offsets.map((offset) => offset % (bytes.length + 1)).sort((a, b) => a - b), bytes.length];
  return ends.map((end, index) => bytes.subarray(ends[index - 1] ?? 0, end));
}

test("messages come out as they went in, wherever the stream is cut", () => {
  const texts = fc.array(fc.oneof(fc.string({ unit: "binary" }), fc.constant("a\fb")));
  const property = fc.property(texts, cuts, (messages, offsets) => {
    const splitter = new FrameSplitter(10_000);
    const stream = messages.map((data) => encodeFrame("type", data)).join("");
    const frames = chunksOf(stream, offsets).flatMap((chunk) => splitter.push(chunk));
    expect(frames.map((bytes) => JSON.parse(bytes.toString()).data)).toEqual(messages);
    expect(splitter.pendingBytes).toBe(0);
  });
  fc.assert(property, RUNS);
});

test("the stream ends at the first frame over the limit, and no more than the limit is ever held", () => {
  const limit = 10;
  const property = fc.property(fc.array(fc.nat(limit + 2)), cuts, (sizes, offsets) => {
    const splitter = new FrameSplitter(limit);
    const frames = chunksOf(sizes.map((size) => `${"x".repeat(size)}\f`).join(""), offsets).flatMap((chunk) => {
      const complete = splitter.push(chunk);
      expect(splitter.pendingBytes).toBeLessThanOrEqual(limit);
      return complete;
    });
    const tooLarge = sizes.findIndex((size) => size > limit);
    expect(frames.map(({ length }) => length)).toEqual(tooLarge === -1 ? sizes : sizes.slice(0, tooLarge));
    expect(splitter.overflowed).toBe(tooLarge !== -1);
  });
  fc.assert(property, RUNS);
});
