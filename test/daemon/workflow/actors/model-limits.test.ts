import { expect, test } from "vitest";
import { toBashRules } from "../../../../daemon/workflow/actors/clis/hosts";
import { startModelServer } from "../../../support/model-server";
import { withRun } from "../../../support/running";
import { setUp } from "./setup";

test.each(["openai/m", "anthropic/m", "ollama/m"])("%s is given a cap, and a cut-off reply is named", async (actor) => {
  const tooLong = { status: 400, message: "max_tokens is too large: 32000" };
  const { env, requests } = await startModelServer([{ cutOff: '{"steps": [' }, tooLong, "Short.", tooLong]);
  const { run } = await setUp({ [`${actor}2`]: { max_output_tokens: 64_000 } }, {}, env);
  await expect(run(actor)).rejects.toMatchObject({
    code: "actor_limited",
    message: `actor ${actor} was cut off after 10 tokens of its reply`,
    hint: expect.stringContaining("max_output_tokens"),
  });
  expect((await run(actor)).text).toBe("Short.");
  await expect(run(`${actor}2`)).rejects.toMatchObject({ code: "actor_failed", problems: [tooLong.message] });
  // Anthropic's API must be given a cap, and its SDK has one of its own.
  const modelsOwn = actor === "anthropic/m" ? 4096 : undefined;
  expect(requests.map(({ body }) => body.max_tokens)).toEqual([32_000, 32_000, modelsOwn, 64_000]);
});

test("an account with no quota is asked once", async () => {
  const refusals = [
    { status: 429, message: "insufficient_quota" },
    { status: 400, message: "Your credit balance is too low to access the Anthropic API." },
    { status: 402 },
  ];
  const { env, requests } = await startModelServer(refusals);
  const { run } = await setUp({}, {}, env);
  for (const actor of ["openai/m", "anthropic/m", "ollama/m"])
    await expect(run(actor)).rejects.toMatchObject({
      code: "actor_limited",
      message: expect.stringContaining("no quota left"),
    });
  expect(requests).toHaveLength(3);
});

test("a run spends no attempts on an account with no quota, and goes on afterwards", async () => {
  const answer = { name: "write", input: { path: "answer.txt", content: "42\n" } };
  const { env, requests } = await startModelServer([{ status: 429, message: "insufficient_quota" }, answer]);
  const { project, id } = await withRun({ use: { execution_actor: "openai/m", automation_profile: "full-auto" } });
  const stopped = await project.cli(`plan execute ${id}`, { env });
  expect([stopped.code, requests.length, stopped.stdout + stopped.stderr]).toEqual([
    1,
    1,
    expect.stringContaining("no quota"),
  ]);
  expect((await project.ok(`plan execute ${id} --json`, { env })).json.state).toBe("applied");
});

test("Anthropic is asked to cache the task and the latest message, if there will be further calls", async () => {
  const list = { name: "list", input: {} };
  const { env, requests } = await startModelServer([list, list, "Done."]);
  const { run } = await setUp({}, {}, env);
  await run("anthropic/m");
  await run("anthropic/m", { folder: undefined });
  await run("ollama/m");
  const marks = requests.map(({ body }) =>
    body.messages.flatMap((message, index) => (/cache_?control/i.test(JSON.stringify(message)) ? index : [])),
  );
  expect(marks).toEqual([[0], [0, 2], [0, 4], [], []]);
});

test.each([
  [[], undefined],
  [
    [
      ["npm", "test"],
      ["npm", "test"],
      ["tsc", "-p", "a b"],
    ],
    "Bash(npm test *),Bash(tsc -p 'a b' *)",
  ],
  [[["node", "--test", "test/*.js"]], "Bash(node --test 'test/\\*.js' *)"],
  [[["node", "-e", "f() Bash"]], undefined],
])("Claude Code may run %j by the rules %s", (commands, rules) => {
  expect(toBashRules(commands)).toBe(rules);
});
