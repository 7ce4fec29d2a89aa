import fc from "fast-check";
import { expect, test } from "vitest";
import { LineChecker } from "../../../daemon/ledger/line-checker";
import { createRecord, EMPTY_CHAIN, toLine } from "../../../daemon/ledger/record";

test("it agrees with createHmac, for keys on both sides of a block and lines of any length", () => {
  const key = fc.uint8Array({ minLength: 32, maxLength: 100, size: "max" });
  const texts = fc.array(fc.string({ unit: "binary", maxLength: 300, size: "max" }), { minLength: 1 });
  const property = fc.property(key, texts, fc.nat(), (key, texts, at) => {
    const checker = new LineChecker(key);
    for (const text of texts) {
      const { row, record } = createRecord({ type: "t", actor: "a", data: { text } }, EMPTY_CHAIN, key, "now");
      const line = Buffer.from(toLine(row));
      expect([checker.isSigned(line), checker.hashOf(line)]).toEqual([true, record.hash]);
      // The space at 64 is neither signed nor hashed. The walker looks at it.
      line[at % line.length] ^= 1;
      expect(checker.isSigned(line)).toBe(at % line.length === 64);
    }
  });
  fc.assert(property, { seed: 20_300_105 });
});
