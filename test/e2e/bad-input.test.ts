import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { createProject, PLAN, planOf, SETTINGS } from "../support/fixtures";
import { ONE_STEP, PASSING, prove, verdict } from "../support/proving";

const withSteps = (...steps) => ({
  task: "t",
  steps: steps.map((fields, index) => ({ id: index + 1, title: "s", verify: [PASSING], ...fields })),
});
const withCheck = (fields) => planOf({ ...PASSING, ...fields });

const BAD_PLANS: [unknown, RegExp][] = [
  ["", /: is empty; it must hold/],
  ["[]", /:1: the file must be an object/],
  ["null", /:1: the file must be an object/],
  ['{\r\n"task": "a",\r\n\r\n"task": "b"}', /:4: duplicate key "task"; keep one/],
  ['{"task": "a", "t\\u0061sk": "b"}', /:1: duplicate key/],
  ['{\n"task": "a",\n}', /:3: .*remove a trailing comma/],
  ["// note\n{}", /:1: .*no comments; remove it/],
  ["{“task”: 1}", /:1: .*straight double quotes/],
  ["{\u00a0}", /:1: invalid JSON/],
  ['{"a": NaN}', /:1: invalid JSON/],
  ['{"a": 01}', /:1: invalid JSON/],
  ['{"a": 1e999}', /:1: a number is too large/],
  ['{"task": "a"', /:1: .*not closed; add "}"/],
  [Buffer.from('{"task": "é"}', "latin1"), /: is not valid UTF-8; save it as UTF-8/],
  ["[".repeat(100_000), /:1: nesting is deeper than 64/],
  [" ".repeat(2_000_001), /the limit is 2000000/],
  [withSteps(...Array(2049).fill({})), /steps must have at most 2048 items/],
  [{ steps: planOf(PASSING).steps }, /:1: task is missing; add it/],
  [withSteps(), /:3: steps needs at least one step/],
  [withSteps({ id: true }), /:5: steps\[0\]\.id must be a .*number, not true/],
  [withSteps({}, { id: 1 }), /steps\[1\]\.id repeats step id 1/],
  [withSteps({ depends_on: [2] }, { depends_on: [1] }), /cycle \(1 -> 2 -> 1\); remove one/],
  [withSteps({ depends_on: [7] }), /names step 7, which does not exist/],
  [withSteps({}, { requires_outputs: [{ step: 1, name: "x" }] }), /"x", which step 1 does not declare/],
  [planOf({ type: "file_exists", path: "a" }), /verify needs a check that runs a command/],
  [planOf([PASSING, { type: "file_exists", path: "..\\a" }]), /verify\[1\]\.path must be a path inside the workspace/],
  [planOf({ type: "run", cmd: "echo 'a" }), /cmd has an unclosed quote/],
  [planOf({ type: "pytest", cmd: "x" }), /cmd does not belong in a pytest check: use "args"/],
  [withCheck({ type: "shell" }), /type.* is run, exec, pytest, file_exists or regex/],
  [withCheck({ cmd: "true" }), /needs exactly one of "cmd" and "argv"/],
  [withCheck({ pattern: "ok" }), /pattern does not belong.*"output_regex"/],
  ...["true && false", "true; false", "true | false", "true\nfalse", "CI=1 true"].map((cmd) => [
    withCheck({ argv: undefined, cmd }),
    /cmd has .*no shell runs it; use "argv"/,
  ]),
  [withCheck({ shell: true }), /shell is not supported.*"sh", "-c"/],
  [withCheck({ timeout: 0 }), /timeout must be more than 0/],
  [withCheck({ max_output_bytes: 50_000_001 }), /max_output_bytes must be at most 50000000/],
  [withCheck({ output_regex: "(" }), /output_regex is not a usable pattern/],
  [{ ...planOf(PASSING), requirements: [{ id: "R" }] }, /requirements\[0\]\.description is missing/],
  [{ ...planOf(PASSING), inputs: ["/etc"] }, /inputs\[0\] must be a path inside/],
  [{ ...planOf(PASSING), inputs: ["!/etc"] }, /inputs\[0\] must be a path inside/],
  [{ ...planOf(PASSING), inputs: ["!"] }, /inputs\[0\] must /],
  [{ ...planOf(PASSING), inputs: ["a".repeat(70_000)] }, /inputs\[0\] must have at most/],
];

test("a bad plan is refused with its file, the place and the fix, and nothing is recorded", async () => {
  const project = await createProject();
  const client = project.client();
  for (const [plan, message] of BAD_PLANS) {
    project.write({ [PLAN]: plan });
    const { plans } = await client.call("validate", {});
    expect.soft(plans[0].errors.join("\n")).toMatch(new RegExp(`^${PLAN}.*${message.source}`));
    if (plans[0].errors.length === 0) continue;
    expect((await client.call("plan.verify", {})).outcome).toBe("FAIL");
    await expect(client.call("run", {})).rejects.toMatchObject({ code: "invalid_plan" });
  }
  expect(await client.call("evidence.log", {})).toEqual([]);
});

test("validate prints every problem, and exits 1", async () => {
  const project = await createProject({ [PLAN]: withSteps({ title: " " }, { verify: [] }) });
  expect(await project.cli("validate")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/^(SCHEMA ERROR: .*\n){2}$/),
  });
  project.write(ONE_STEP);
  expect(await project.cli("validate")).toMatchObject({ code: 0, stdout: "Schema valid: 1 steps\n", stderr: "" });
});

test("a BOM, CRLF, blank lines and UTF-16 leave a plan the same plan", async () => {
  const plan = { ...planOf([PASSING, { type: "file_exists", path: "données/日本.txt" }]), task: "façade 🙂" };
  const project = await createProject({ [PLAN]: plan, "données/日本.txt": "" });
  const client = await prove(project);
  const text = `\ufeff\r\n${JSON.stringify(plan, null, "\t").replaceAll("\n", "\r\n\r\n")}`;
  for (const bytes of [Buffer.from(text), Buffer.from(text, "utf16le"), Buffer.from(text, "utf16le").swap16()]) {
    project.write({ [PLAN]: bytes });
    expect(await verdict(client)).toBe("PASS 0");
  }
});

test("an unknown field is kept, with a warning only if it looks like a typo", async () => {
  const plan = { ...withSteps({ dependson: [], verify: [{ ...PASSING, timout: 5 }] }), owner: "me" };
  const project = await createProject({ [PLAN]: plan, [SETTINGS]: { max_atempts: 1 } });
  const { stderr } = await project.ok("plan verify --no-baseline");
  expect(
    stderr.split("\n").map((line) => /^warning: \S+json:\d+: .*did you mean "(\w+)"/.exec(line)?.[1] ?? line),
  ).toEqual(["max_attempts", "timeout", "depends_on", ""]);
  expect(await project.client().call("plan.sealed", {})).toEqual(plan);
});

test.for<[string, (path: string) => void]>([
  ["bad name.json", (path) => symlinkSync("../plan.json", path)],
  ["link.json", (path) => symlinkSync("../plan.json", path)],
  ["dangling.json", (path) => symlinkSync("absent", path)],
  ["folder.json", (path) => mkdirSync(path)],
])("plans/%s is an error, not skipped", async ([name, create]) => {
  const project = await createProject({ ...ONE_STEP, ".plan-auditor/plans/.hidden.json": "" });
  const client = await prove(project);
  create(project.path(`.plan-auditor/plans/${name}`));
  expect((await client.call("doctor", {})).assessment).toMatchObject({
    outcome: "UNKNOWN",
    reasons: [{ code: "plan_invalid", problems: [expect.stringContaining(name)] }],
  });
});

test("a bad request is refused, and none is activated", async () => {
  const project = await createProject({ "r.json": { task: "t", requirements: [{ id: "R", description: "d" }] } });
  for (const [file, message] of [
    ["r.json", /r\.json:4: requirements\[0\]\.acceptance_checks needs/],
    ["absent", /does not exist/],
    [".", /regular file/],
  ]) {
    expect(await project.cli(`request init --file ${file}`)).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(message),
    });
  }
  expect((await project.client().call("request.status", {})).activated).toBe(false);
});
