// The change journal under kills, a locked ledger, forged rows and the daily sweep.
import { readdirSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { killDaemon } from "../support/daemon";
import { createProject, eventually } from "../support/fixtures";
import { hookedAgent } from "../support/hooked";
import { journalOf } from "../support/journal";
import { editDatabase, stateFile } from "../support/proving";

const DAY_MS = 86_400_000;

async function setUp({ daemon = false, isWarm = false } = {}) {
  const project = await createProject({ f: "1", g: "1" }, { daemon });
  project.isWarm = isWarm;
  project.commitAll();
  const sql = (text: string) => editDatabase(stateFile(project, "ledger.db"), (db) => db.exec(text));
  return { project, sql, journal: journalOf(project), a: hookedAgent(project, "a") };
}

test("a kill of the daemon in mid-tool loses neither the author nor the work that the tool destroyed", async () => {
  const { project, journal, a } = await setUp({ daemon: true });
  project.write({ draft: "hours of work" });
  await a.use("Bash", { command: "./clean" }, async () => {
    project.git("clean", "-fq");
    await killDaemon(project);
  });
  await project.ok("supervisor start");
  await a.use("Write", { file_path: "f" }, async () => {
    await killDaemon(project);
    project.write({ f: "2" });
  });
  expect(journal.lines()).toEqual(["a draft: hours of work > -", "a f: 1 > 2"]);
});

test.for([
  ["the next command", "changes list"],
  ["the daemon", "supervisor start"],
])("an undo that is killed half-way is finished by %s, and can be taken back whole", async ([, command]) => {
  const { project, a } = await setUp();
  await a.shell("for name in a b c d; do echo work > $name; echo work >> f; done; echo work > g");
  const read = () =>
    Object.fromEntries(
      readdirSync(project.root).flatMap((name) => (name === ".git" ? [] : [[name, project.read(name)]])),
    );
  const worked = read();
  project.write({
    "../trap.cjs": `const fs = require("node:fs");
      const { renameSync } = fs;
      fs.renameSync = (from, to) => (String(to).endsWith("/work/g") ? process.kill(process.pid, "SIGKILL") : renameSync(from, to));`,
  });
  const env = { NODE_OPTIONS: `--require ${project.path("../trap.cjs")}` };
  expect((await project.cli("changes undo --agent claude-a --yes", { env })).signal).toBe("SIGKILL");
  expect(read()).toEqual({ f: "1", g: "work\n", ".plan-auditor-draft": "1" });
  await project.ok(command);
  await eventually(async () => (await project.client().call("evidence.log", { type: "changes.undone" })).length).toBe(
    1,
  );
  expect(read()).toEqual({ f: "1", g: "1" });
  await project.ok("changes undo --turn last --yes");
  expect(read()).toEqual(worked);
});

test("tools that ran while the ledger was locked are journalled afterwards, without the person's edits", async () => {
  const { project, journal, a } = await setUp();
  await a.prompt("go");
  const holder = new Sqlite(stateFile(project, "ledger.db")).exec("BEGIN IMMEDIATE");
  await a.write("f", "2");
  await a.shell("echo 2 > made; ./other");
  project.write({ g: "person" });
  holder.close();
  await a.stop();
  expect(journal.lines()).toEqual(["a f: 1 > 2", "a made: - > 2"]);
});

test("a row that was altered or forged is ignored", async () => {
  const { sql, journal, a } = await setUp({ isWarm: true });
  await a.write("f", "2");
  await a.write("g", "2");
  sql(`UPDATE journal SET agent = 'claude-b' WHERE path = 'f';
       INSERT INTO journal SELECT id + 9, path, cause, agent, turn, content_before, content_after, at_ms, mode, mac FROM journal`);
  expect(journal.lines()).toEqual(["a g: 1 > 2"]);
});

test("the sweep drops changes after 30 days, but keeps younger ones and whatever is still uncommitted", async () => {
  const { project, sql, journal, a } = await setUp({ isWarm: true });
  const contents = stateFile(project, "contents");
  const listBlobs = () =>
    readdirSync(contents, { recursive: true })
      .map((name) => join(contents, name))
      .filter((path) => statSync(path).isFile());
  project.write({ untouched: "person's", open: "in mid-edit" });
  for (const text of ["old", "less old", "current"]) await a.shell(`echo ${text} > f`);
  await a.shell("echo discarded > g");
  await a.shell("git checkout g");
  project.write({ open: "about to be replaced" });
  await a.send("PreToolUse", { tool_name: "Write", tool_input: { file_path: "open" }, tool_use_id: "open" });
  const [old, , current, discarded] = journal.entries().map(({ after }) => after);

  sql(`UPDATE journal SET at_ms = at_ms - ${33 * DAY_MS} WHERE path = 'f'`);
  const twoDaysAgo = new Date(Date.now() - 2 * DAY_MS);
  for (const path of listBlobs()) utimesSync(path, 0, 0);
  await project.ok("agents register first");
  utimesSync(stateFile(project, "pruned"), twoDaysAgo, twoDaysAgo);
  await project.ok("agents register second");
  expect([old, current, discarded].map(journal.textOf)).toEqual(["?", "current", "discarded"]);

  project.write({ open: "replaced" });
  await a.send("PostToolUse", { tool_name: "Write", tool_input: { file_path: "open" }, tool_use_id: "open" });
  await a.shell("rm untouched");
  expect(journal.lines().slice(-2)).toEqual(["a open: about to be replaced > replaced", "a untouched: person's > -"]);
});
