// Two installed copies of the hook, as real processes.
import { expect, test } from "vitest";
import { enlist } from "../support/agents";
import { createProject, eventually, inBothModes, nodeCheck, PLAN, planOf } from "../support/fixtures";
import { sealForHooks, UNANSWERED } from "../support/hooked";

const COPIES = [{}, { CLAUDE_PLUGIN_ROOT: "/plugin" }];

function startCopy(project, env, name: string, fields = {}) {
  const input = JSON.stringify({ session_id: "S", cwd: project.root, hook_event_name: name, ...fields });
  return project.spawn("hook claude", { input, env });
}

inBothModes((create, daemon) => {
  test(`two copies that run ${daemon ? "in turn" : "at once"} refuse alike, and count once`, async () => {
    const project = await create(UNANSWERED);
    project.commitAll();
    await sealForHooks(project);
    const agents = await enlist(project, "colleague");
    await agents.claim("colleague", "theirs.txt");
    const send = async (name: string, fields?) => {
      const runs = [];
      for (const env of COPIES) {
        runs.push(startCopy(project, env, name, fields).done);
        if (daemon) await runs.at(-1);
      }
      return (await Promise.all(runs)).map(({ stdout }) => stdout);
    };
    const write = (file_path: string) => ({ tool_name: "Write", tool_input: { file_path }, tool_use_id: file_path });
    const both = (text: string) => COPIES.map(() => expect.stringContaining(text));

    expect(await send("PreToolUse", write("theirs.txt"))).toEqual(both("theirs.txt is held"));
    expect(await agents.records("agent.denied")).toHaveLength(1);
    await agents.release("colleague");
    await send("PreToolUse", write("answer.txt"));
    project.write({ "answer.txt": "41" });
    for (let stop = 1; stop <= 3; stop++) expect(await send("Stop")).toEqual(both('"decision":"block"'));
    expect((await send("Stop")).toSorted()).toEqual(["", expect.stringContaining("systemMessage")]);
  });
});

test("a copy acts when the one that it waits for is killed", async () => {
  const check = nodeCheck(`
    const fs = require("fs");
    fs.readFileSync("a.txt");
    fs.writeFileSync("../started", "yes");
    setInterval(() => fs.existsSync("../killed") && process.exit(1), 20);`);
  const project = await createProject({ [PLAN]: planOf(check) });
  project.commitAll();
  await sealForHooks(project);
  await startCopy(project, {}, "PreToolUse", { tool_name: "Write", tool_input: { file_path: "a.txt" } }).done;
  project.write({ "a.txt": "a" });
  const first = startCopy(project, COPIES[0], "Stop");
  await eventually(() => project.read("../started")).toBe("yes");
  const second = startCopy(project, COPIES[1], "Stop");
  await eventually(() => project.read("../state/hook-calls")).toContain(`"pid":${second.child.pid},`);
  first.child.kill("SIGKILL");
  project.write({ "../killed": "yes" });
  expect((await second.done).json.decision).toBe("block");
});
