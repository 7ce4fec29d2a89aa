import { expect, test } from "vitest";
import { createProject, planOf } from "../support/fixtures";
import { seal, shell, verdict } from "../support/proving";

const SUITE = { type: "run", argv: ["node", "--test", "test/a.test.js"] };
const TEST = `const fs = require("node:fs");
require("node:test")("built", () => {
  fs.appendFileSync("starts.log", "x");
  require("node:assert").equal(fs.readFileSync("dist/out", "utf8"), "good");
});`;

function toPlanFiles(plans) {
  return Object.fromEntries(Object.entries(plans).map(([name, plan]) => [`.plan-auditor/plans/${name}.json`, plan]));
}

test("plans share a suite wherever it stands, until a check writes what it reads", async () => {
  const project = await createProject({
    ".gitignore": "dist\n*.log\n",
    "dist/out": "good",
    "notes/b.md": "",
    "starts.log": "",
    "test/a.test.js": TEST,
    ...toPlanFiles({
      a: { ...planOf(SUITE), inputs: ["test"] },
      b: { ...planOf(shell("echo > dist/unread"), SUITE), inputs: ["test", "notes"] },
      c: planOf(shell("test ! -e spoil || printf bad > dist/out"), { ...SUITE, output_regex: "built" }),
    }),
  });
  project.commitAll();
  const client = await seal(project);
  const audit = async () => {
    project.write({ "starts.log": "" });
    const { plans } = await client.call("audit", {});
    return [Object.values(plans).join(" "), project.read("starts.log").length];
  };
  expect(await audit()).toEqual(["PASS PASS PASS", 1]);

  project.write({ "notes/b.md": "edited" });
  expect(await verdict(client)).toMatch(/^\w+ \d proof_stale proof_stale$/);
  project.write({ "notes/b.md": "", "dist/out": "bad" });
  expect(await verdict(client)).toMatch(/^\w+ \d proof_stale proof_stale proof_stale$/);
  expect(await audit()).toEqual(["FAIL FAIL FAIL", 3]);

  project.write({ "dist/out": "good", spoil: "" });
  expect(await audit()).toEqual([expect.stringMatching(/ FAIL$/), 2]);
});

test("a build is shared with the tests that follow it, and not once another check has replaced its output", async () => {
  const build = shell("printf b >> starts.log; printf good > dist/out");
  const suite = shell("printf t >> starts.log; grep -q good dist/out");
  const project = await createProject({
    ".gitignore": "dist\n*.log\n",
    "dist/out": "",
    ...toPlanFiles({
      a: planOf(build, suite),
      b: planOf([build, { type: "file_exists", path: "dist/out" }], suite, shell("printf bad > dist/out")),
      c: planOf(build, suite),
    }),
  });
  project.commitAll();
  const client = await seal(project);
  const { audits } = await client.call("audit", {});
  expect(audits.map(({ proof }) => proof !== null)).toEqual([true, true, true]);
  expect(project.read("starts.log")).toBe("btbt");
});
