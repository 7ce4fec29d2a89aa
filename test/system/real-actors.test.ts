import { chmodSync, existsSync } from "node:fs";
import { expect, test } from "vitest";
import { setUp } from "../daemon/workflow/actors/setup";
import { CODEX, requireHost, scriptActor } from "../support/real-hosts";
import { withRun } from "../support/running";

test("the real Codex writes only where it may, and its reply and tokens are read", async (context) => {
  requireHost(context, CODEX);
  const { project, run } = await setUp();
  const write = CODEX.write("answer.txt", "42");
  const { env, heard } = await scriptActor(project, CODEX, [write, "Could not.", write, "Written."]);
  const request = { env: { ...project.env, ...env }, prompt: "--answer please" };
  expect((await run("codex/default", { ...request, mayWrite: false })).text).toBe("Could not.");
  expect(existsSync(project.path("../box/answer.txt"))).toBe(false);
  expect(await run("codex/default", request)).toEqual({
    text: "Written.",
    use: { calls: 1, input_tokens: 200, output_tokens: 20 },
  });
  expect(project.read("../box/answer.txt")).toBe("42\n");
  expect(heard[0]).toContain("--answer please");
});

test("Claude Code's documented result is read, from a stand-in that prints what it is told", async () => {
  const { project, run, call } = await setUp(
    { "claude/opus": { max_steps: 7, args: ["--permission-mode", "auto"] } },
    { "../bin/claude": '#!/bin/sh\necho "$@" > args; cat; exit $CODE' },
  );
  chmodSync(project.path("../bin/claude"), 0o755);
  call.caller.env.PATH = `${project.path("../bin")}:${project.env.PATH}`;
  const usage = { input_tokens: 1, cache_read_input_tokens: 20, output_tokens: 3 };
  const printing = (actor, result, CODE = "0", mayWrite = true) => {
    const prompt = JSON.stringify({ type: "result", subtype: "success", is_error: false, usage, ...result });
    return run(actor, { prompt, mayWrite, env: { ...call.caller.env, CODE } });
  };

  expect(await printing("claude/default", { result: "Hello." }, "0", false)).toEqual({
    text: "Hello.",
    use: { calls: 1, input_tokens: 21, output_tokens: 3 },
  });
  expect(project.read("../box/args")).toBe(
    "--tools Read,Glob,Grep --strict-mcp-config --permission-mode dontAsk -p --output-format json --no-session-persistence\n",
  );
  expect((await printing("claude/opus", { subtype: "error_max_turns", is_error: true }, "1")).text).toBe("");
  expect(project.read("../box/args")).toBe(
    "-p --output-format json --no-session-persistence --model opus --max-turns 7 --permission-mode auto\n",
  );
  await expect(printing("claude/default", { is_error: true, result: "Please log in" })).rejects.toMatchObject({
    code: "actor_failed",
    problems: ["Please log in"],
  });
  await expect(printing("claude/default", { type: "other" })).rejects.toThrow("printed no result");
});

test("an action is taken to applied by the real Codex CLI, with our hooks installed in the project", async (context) => {
  requireHost(context, CODEX);
  const { project, id } = await withRun({
    use: { execution_actor: "codex/default", automation_profile: "full-auto" },
    prepare: (project) => project.ok("hooks install codex --shared"),
  });
  const { env } = await scriptActor(project, CODEX, [CODEX.write("answer.txt", "42"), "Done."]);
  expect((await project.ok(`plan execute ${id} --json`, { env })).json.state).toBe("applied");
  expect(project.read("answer.txt").trim()).toBe("42");
});
