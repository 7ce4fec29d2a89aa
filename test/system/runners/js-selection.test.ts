import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../../daemon/rules/test-reports/support";

const NAMES = ["a", "b", "c"];
const RUNNERS = {
  "jest --runInBand --coverage": {
    "package.json": { jest: { coverageThreshold: { global: { functions: 100 } } } },
    "sum.js": "exports.a = () => 1; exports.b = () => 2; exports.c = () => 3; exports.unused = () => 4;",
    head: 'const fs = require("fs"), sum = require("./sum.js");',
  },
  "vitest run --maxWorkers=1": {
    "package.json": { type: "module" },
    "sum.js": "export const a = () => 1, b = () => 2, c = () => 3;",
    head: 'import { test } from "vitest"; import fs from "node:fs"; import * as sum from "./sum.js";',
  },
};

test.for(Object.entries(RUNNERS))("`%s` obeys a selection", ([command, { head, ...files }]) => {
  const tests = NAMES.map((name) => [
    `${name}.test.js`,
    `${head} test("${name}", () => { sum.${name}(); fs.appendFileSync("order", "${name}"); }); ${name === "b" ? "// Larger files go first." : ""}`,
  ]);
  const { root, run } = workspace({ ...files, ...Object.fromEntries(tests) });

  const some = run(command, { selection: { skip: ["a.test.js", "gone.test.js"], first: ["c.test.js"] } });
  expect(some.code, some.output).toBe(0);
  expect(readFileSync(join(root, "order"), "utf8")).toBe("cb");
  expect(some.report.leftOut).toEqual(["a.test.js"]);

  rmSync(join(root, "order"));
  const none = run(command, { selection: { skip: tests.map(([file]) => file), first: [] } });
  expect(none.code, none.output).toBe(0);
  expect(none.lines).toEqual([]);
  expect(none.report.leftOut).toHaveLength(3);

  if (!command.includes("--coverage")) return;
  const all = run(command, { selection: { skip: ["gone.test.js"], first: [] } });
  expect(all.code).toBe(1);
  expect(all.output).toContain("threshold");
});
