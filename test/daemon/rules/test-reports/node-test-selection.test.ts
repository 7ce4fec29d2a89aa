import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "./support";

const declare = (name) =>
  `require("fs").appendFileSync("order", "${name}"); require("node:test")("${name}", () => {});`;
const FILES = {
  "test/a.test.js": declare("a"),
  "test/b.test.js": declare("b"),
  "test/c.test.js": declare("c"),
  "run.js": `const { run } = require("node:test");
    (async () => {
      for (const names of ["b", "ac"]) await run({ files: [...names].map((name) => "test/" + name + ".test.js") }).toArray();
    })();`,
};

function runSelected(command, selection) {
  const { root, run } = workspace(FILES);
  const { code, output, report, record, lines } = run(command, { selection });
  expect(code, output).toBe(0);
  expect(report.cutShort).toEqual([]);
  expect(record.byReader.get("*").sought).not.toContain(join(root, "test/b.test.js"));
  const order = existsSync(join(root, "order")) ? readFileSync(join(root, "order"), "utf8") : "";
  return { order, lines, leftOut: report.leftOut };
}

test.for([
  "node --test --test-concurrency=1",
  "cd test/.. && node --test --test-concurrency=1 --test-reporter=spec ./test/*.js",
  "node run.js",
])("`%s` leaves out the skipped files, and starts with the first", (command) => {
  expect(runSelected(command, { skip: ["test/b.test.js", "test/gone.test.js"], first: ["test/c.test.js"] })).toEqual({
    order: "ca",
    lines: ["passed test/a.test.js: a", "passed test/c.test.js: c"],
    leftOut: ["test/b.test.js"],
  });
});

test("a run that leaves out every file passes, whatever its coverage must be", () => {
  const skip = ["test/a.test.js", "test/b.test.js", "test/c.test.js"];
  const threshold = process.allowedNodeEnvironmentFlags.has("--test-coverage-lines") ? "--test-coverage-lines=100" : "";
  expect(runSelected(`node --test --experimental-test-coverage ${threshold}`, { skip, first: [] })).toEqual({
    order: "",
    lines: [],
    leftOut: skip,
  });
});
