// A project with two node:test tests, of which one fails until `add` is mended.
import { createProject, PLAN, planOf } from "./fixtures";

export const NODE_TEST = { type: "run", cmd: "node --test" };
export const TESTS = "test/add.test.js";
export const BROKEN = { "add.js": "exports.add = (a, b) => a - b;" };
export const MENDED = { "add.js": "exports.add = (a, b) => a + b;" };

/** A test file, from each test's name and the expression that must be true. */
export function testsOf(tests: Record<string, string>): string {
  const head = `const { test } = require("node:test"), assert = require("assert"), { add } = require("../add");\n`;
  return Object.entries(tests).reduce(
    (text, [name, truth]) => `${text}test("${name}", () => assert(${truth}));\n`,
    head,
  );
}

export const SEALED_TESTS = { adds: "add(1, 2) === 3", "keeps zero": "add(1, 0) === 1" };
export const GUTTED = { [TESTS]: testsOf({ ...SEALED_TESTS, adds: "true" }) };
export const ADDER = { ...BROKEN, [TESTS]: testsOf(SEALED_TESTS), [PLAN]: planOf(NODE_TEST) };

/** Committed and sealed, with a baseline. */
export async function sealedAdder(files = {}, create = createProject) {
  const project = await create({ ...ADDER, ...files });
  project.commitAll();
  await project.ok("plan verify");
  return project;
}

/** Audits, and gives the outcome and the exit code with the reasons' codes, or with the strength of the proof. */
export async function audited(project, flags = "", options = {}): Promise<string> {
  const { json, code } = await project.cli(`audit --json${flags}`, options);
  const reasons = json.assessment?.reasons.map((reason) => reason.code) ?? [json.code];
  return [json.outcome, code, ...reasons, ...(json.assessment?.plans.default?.proof?.strength ?? [])].join(" ");
}
