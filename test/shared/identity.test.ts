import { expect, test } from "vitest";
import { shortHash } from "../../shared/location/identity";

// It names stored folders, so it must never change. The first two are FNV's published values.
test.each([
  ["", "cbf29ce484222325"],
  ["a", "af63dc4c8601ec8c"],
  ["/home/é/x", "5b1a1f2017a7cd39"],
])("the short hash of %j", (text, hash) => {
  expect(shortHash(text)).toBe(hash);
});
