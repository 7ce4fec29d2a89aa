import { chmodSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createProject, eventually, PLAN, planOf } from "../support/fixtures";
import { hookedAgent } from "../support/hooked";
import { requireProgram } from "../support/programs";
import { CLI } from "../support/project.mjs";
import { PASSING, prove, shell, stateFile } from "../support/proving";
import { onSmallVolume } from "./faults/volume";
import { scaled, testInFull } from "./scale";

const FILES = { [PLAN]: planOf(shell("grep -qx 42 answer")), answer: "42" };
const FULL = /disk is full.*Free some space/s;
const READ_ONLY = /it is read-only.*Make it writable/s;
/** Each page more lets a command get one write further. */
const SPARE_PAGES = [0, 1, 2, 3, 4, 6, 8, 9, 10, 12, 14, 16, 20, 24, 28, 32, 40, 56];
const SLOW = { timeout: 600_000 };

async function proven(project, daemon) {
  if (daemon) await project.ok("supervisor start");
  for (const command of ["plan verify --no-baseline", "audit", "agents register a"]) await project.ok(command);
}

/** With the work broken, nothing says PASS, and whatever is refused is refused for this reason. */
async function expectRefusals(project, reason, options = {}) {
  project.write({ answer: "41" });
  const audit = await project.cli("audit", options);
  expect([audit.code, audit.stderr]).toEqual([2, expect.stringMatching(reason)]);
  const { code, json } = await project.cli("doctor", options);
  expect(code).not.toBe(0);
  expect(JSON.stringify(json.supervisor.health.problems)).toMatch(reason);
}

async function expectRecovery(project) {
  expect((await project.cli("audit")).code).toBe(1);
  project.write({ answer: "42" });
  await project.ok("audit");
}

describe.for(scaled({ short: [true], full: [false, true] }))("with a daemon: %s", (daemon) => {
  test("a full disk is named, passes nothing, and is got over", async (context) => {
    const project = await createProject(FILES);
    const volume = await onSmallVolume(context, project);
    await proven(project, daemon);
    volume.fill();
    await expectRefusals(project, FULL);
    const edit = await hookedAgent(project, "b").send("PreToolUse", {
      tool_name: "Write",
      tool_input: { file_path: "x" },
    });
    expect(edit).toEqual({ warning: expect.stringMatching(FULL) });
    // More than the rest of the log's last page.
    for (let count = 0; daemon && count < 60; count++) await project.client().call("supervisor.status", {});
    volume.free();
    await expectRecovery(project);
    if (daemon) await eventually(async () => (await project.ok("supervisor logs -n 1")).stdout).toContain("audit");
  });

  testInFull("a read-only volume is named, passes nothing, and is got over", async (context) => {
    const project = await createProject(FILES);
    const volume = await onSmallVolume(context, project);
    await proven(project, daemon);
    await volume.makeReadOnly();
    await expectRefusals(project, READ_ONLY);
    await volume.makeWritable();
    await expectRecovery(project);
  });

  testInFull("a disk that fills up at any write loses nothing that was acknowledged", SLOW, async (context) => {
    const project = await createProject(FILES);
    const volume = await onSmallVolume(context, project);
    project.env.TMPDIR = volume.temporary;
    await proven(project, daemon);
    const acknowledged = { claims: [], seals: [] };
    for (const spare of SPARE_PAGES) {
      const name = `p${spare}`;
      project.write({ answer: name, [`.plan-auditor/plans/${name}.json`]: planOf(PASSING), [name]: name });
      const succeeds = async (command, success = 0) => {
        volume.fill(spare);
        const { code, stderr } = await project.cli(command);
        volume.free();
        // It is 3 when a scratch copy is what does not fit.
        if (code !== success)
          expect([code, stderr], command).toEqual([expect.toBeOneOf([2, 3]), expect.stringMatching(FULL)]);
        return code === success;
      };
      if (await succeeds(`agents claim a ${name}`)) acknowledged.claims.push(name);
      if (await succeeds(`plan verify --plan ${name}`)) acknowledged.seals.push(name);
      await succeeds("audit --plan default", 1);
    }
    expect(acknowledged.claims.length).toBeGreaterThan(0);
    const [agent] = (await project.ok("agents list")).json.agents;
    const seals = (await project.ok("evidence log --type plan.sealed --json")).json.map(({ data }) => data.plan);
    expect(agent.owned_files).toEqual(expect.arrayContaining(acknowledged.claims));
    expect(seals).toEqual(expect.arrayContaining(acknowledged.seals));
    await project.ok("plan verify");
    project.write({ answer: "42" });
    await project.ok("audit");
  });
});

test("a state folder without write permission is named, passes nothing, and is got over", async (context) => {
  // Root ignores permissions unless it gives up its capabilities.
  const prefix = process.getuid() === 0 ? ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] : [];
  requireProgram(context, [...prefix, "true"]);
  const project = await createProject(FILES);
  await (await prove(project)).close();
  const folder = stateFile(project, ".");
  const files = readdirSync(folder, { withFileTypes: true }).filter((entry) => entry.isFile());
  const setModes = (mode) => {
    for (const { name } of files) chmodSync(join(folder, name), mode);
    chmodSync(folder, mode | 0o100);
  };
  setModes(0o400);
  const options = { program: [...prefix, process.execPath, CLI] };
  await expectRefusals(project, READ_ONLY, options).finally(() => setModes(0o600));
  await expectRecovery(project);
});
