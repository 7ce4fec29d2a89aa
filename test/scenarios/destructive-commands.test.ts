// The design's table, through the hook. What each command would do is tested in command-effects.test.ts.
import { existsSync, mkdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { LIMITS } from "../../shared/limits";
import { enlist } from "../support/agents";
import { createProject, SETTINGS } from "../support/fixtures";
import { hookedAgent, OUR_CLI, SILENCE } from "../support/hooked";
import { editDatabase, stateFile } from "../support/proving";

const FILES = {
  "src/theirs.js": "old\n",
  "src/mine.js": "old\n",
  "clean.js": "old\n",
  ".gitignore": ".env\ndata/\nnode_modules/\n",
};

/** Agent `owner` is in mid-turn in two files, and `actor` has one of its own. */
async function setUp(files = {}) {
  const project = await createProject({ ...FILES, ...files });
  project.commitAll();
  for (const [name, value] of [
    ["user.name", "t"],
    ["user.email", "t@example.invalid"],
  ])
    project.git("config", name, value);
  const [owner, actor] = [hookedAgent(project, "owner"), hookedAgent(project, "actor")];
  await owner.write("src/theirs.js", "an hour of work\n");
  await owner.write("src/new.js", "a new file\n");
  await actor.write("src/mine.js", "a mistake\n");
  const isIntact = () => project.read("src/theirs.js") + project.read("src/new.js") === "an hour of work\na new file\n";
  return { project, owner, actor, isIntact };
}

async function setUpAlone(files = {}) {
  const project = await createProject(FILES);
  project.commitAll();
  project.write(files);
  return { project, actor: hookedAgent(project, "actor") };
}

function silenceFor(project, agent: string, seconds: number) {
  const seen = JSON.stringify({ wallMs: Date.now() - seconds * 1000, awakeMs: 0, boot: "an earlier one" });
  const sql = "UPDATE agents SET details = json_set(details, '$.seen', json(?)) WHERE id = ?";
  editDatabase(stateFile(project, "ledger.db"), (db) => db.prepare(sql).run(seen, agent));
}

function writeSparse(file: string, bytes: number) {
  mkdirSync(join(file, ".."), { recursive: true });
  writeFileSync(file, "");
  truncateSync(file, bytes);
}

describe("beside another agent's work", () => {
  test.for([
    ["git reset --hard"],
    ["git checkout -- ."],
    ["git stash -u"],
    ["cd src && rm -f *.js"],
    ["find . -name '*.js' -newer .gitignore -o -name 'theirs*' -o -name 'mine*' | xargs sed -i s/a/b/"],
    ["git add -A"],
    ["git commit -am 'all of it'"],
  ])(
    "`%s` is denied with the files, the owner and a narrower command, which is allowed and works",
    async ([command]) => {
      const { project, actor, isIntact } = await setUp();
      const describeOwn = () =>
        project.git("status", "--porcelain", "src/mine.js") +
        (existsSync(project.path("src/mine.js")) && project.read("src/mine.js"));
      const before = describeOwn();
      const { refusal } = await actor.shell(command);
      expect(refusal).toMatch(/src\/theirs\.js.* agent claude-owner/);
      expect(await actor.shell(/^ {2}(.+)$/m.exec(refusal)[1])).toEqual(SILENCE);
      expect([isIntact(), project.git("diff", "--name-only", "src/theirs.js")]).toEqual([true, "src/theirs.js"]);
      expect(describeOwn()).not.toBe(before);
      expect(await (await enlist(project)).records("agent.denied")).toMatchObject([
        { data: { tool: "command", subject: command } },
      ]);
    },
  );

  test("what touches only the agent's own files, or nothing, passes in silence", async () => {
    const { project, actor, isIntact } = await setUp();
    const commands = [
      "git clean -nd",
      "git stash list",
      "git switch -c topic",
      "cat <<EOF\ngit reset --hard\nEOF",
      "git commit -qm 'never run git reset --hard; rm -rf src' src/mine.js",
      "echo again > src/mine.js && git checkout src/mine.js",
      "rm clean.js",
    ];
    for (const command of commands) expect(await actor.shell(command), command).toEqual(SILENCE);
    expect([isIntact(), project.git("log", "--format=%s", "-1")]).toEqual([true, expect.stringContaining("never run")]);
  });

  test("the work stays its owner's after the turn, until it is committed, and may then be committed by another", async () => {
    const { project, owner, actor } = await setUp();
    await owner.stop();
    expect((await actor.ask("git clean -fd")).refusal).toMatch(
      /src\/new\.js, with the uncommitted work of agent claude-owner/,
    );
    expect(await actor.shell("git add -A && git commit -qm both")).toEqual(SILENCE);
    await actor.write("src/theirs.js", "a mistake\n");
    expect(await actor.shell("git reset --hard")).toEqual(SILENCE);
    project.git("reset", "--soft", "HEAD~");
    expect((await actor.ask("git reset --hard")).refusal).toContain("claude-owner");
  });

  test.for(["ended", "silent for an hour"])(
    "that of a conversation that is %s is discarded, reported and restored",
    async (how) => {
      const { project, owner, actor, isIntact } = await setUp();
      if (how === "ended") await owner.end();
      else {
        silenceFor(project, owner.id, 3500);
        expect((await actor.ask("git reset --hard")).refusal).toContain("claude-owner");
        silenceFor(project, owner.id, 3601);
      }
      const { context, warning } = await actor.shell("git reset --hard && git clean -fdq");
      expect([context, existsSync(project.path("src/new.js"))]).toEqual([
        expect.stringContaining("agent claude-owner"),
        false,
      ]);
      await project.ok(`${/plan-auditor (changes .+)/.exec(warning)[1]} --yes`);
      expect(isIntact()).toBe(true);
    },
  );

  test("a held file is safe while it is unchanged too, also from a sibling subagent, but not during a pause", async () => {
    const { project, actor } = await setUp();
    await (await enlist(project, "script")).claim("script", "clean.js");
    expect((await actor.ask("rm clean.js")).refusal).toMatch(/clean\.js, held by agent script/);
    const [first, second] = ["1", "2"].map((subagent) => hookedAgent(project, "actor", { subagent }));
    await first.write("sub.js");
    expect((await second.ask("rm sub.js")).refusal).toContain(first.id);
    expect(await second.ask("git checkout src/mine.js")).toEqual(SILENCE);
    await project.ok("pause");
    expect((await actor.ask("git reset --hard")).refusal).toBeUndefined();
  });

  test("where agents share files, an edit in place is a warning, and discarding is still denied", async () => {
    const { actor } = await setUp({ [SETTINGS]: { mode: "parallel-warn" } });
    expect(await actor.shell("sed -i 1ifirst src/theirs.js")).toMatchObject({
      refusal: undefined,
      context: expect.stringContaining("is held"),
    });
    expect((await actor.ask("git checkout src/theirs.js")).refusal).toContain("claude-owner");
  });

  test("a denied command that its host runs all the same is blamed on its agent", async () => {
    const { project, owner, actor } = await setUp();
    const call = { tool_name: "Bash", tool_input: { command: "git checkout ." }, tool_use_id: "ignored" };
    expect((await actor.send("PreToolUse", call)).refusal).toBeDefined();
    project.git("checkout", ".");
    await actor.send("PostToolUse", call);
    expect((await owner.stop()).refusal).toContain("destroyed by agent claude-actor");
  });

  test("a denied command is not blamed for what the person does next", async () => {
    const { project, actor } = await setUp();
    await actor.shell("git reset --hard");
    project.write({ "clean.js": "the person's" });
    expect((await project.ok("changes list --agent person --json")).json.changes).toMatchObject([{ path: "clean.js" }]);
  });
});

describe("a lone agent", () => {
  test("discards its own work in silence, and can have it back", async () => {
    const { project, actor } = await setUpAlone();
    await actor.write("src/mine.js", "work\n");
    expect(await actor.shell("git reset --hard; git clean -fd")).toEqual(SILENCE);
    await actor.shell(`${OUR_CLI} changes restore --yes`);
    expect(project.read("src/mine.js")).toBe("work\n");
  });

  test("discards the person's work, which is reported, but edits and moves it in silence", async () => {
    const { project, actor } = await setUpAlone({
      "clean.js": "old\nthe person's line\n",
      notes: "notes\n",
      ".env": "A=1",
    });
    expect(
      await actor.shell("sed -i s/old/new/ clean.js; mv notes notes.txt; mv .env .env.tmp; mv .env.tmp .env"),
    ).toEqual(SILENCE);
    expect((await actor.shell("git checkout .")).warning).toMatch(/work of the person in clean\.js.*changes restore/);
    await project.ok("changes restore --agent person --yes");
    expect(project.read("clean.js")).toBe("new\nthe person's line\n");
  });

  test("deletes ignored files, which are saved first with their modes, apart from installed packages", async () => {
    const { project, actor } = await setUpAlone({ "data/a.csv": "1,2", "node_modules/x/index.js": "x" });
    writeFileSync(project.path(".env"), "KEY=1", { mode: 0o600 });
    expect((await actor.shell("git clean -fdxq")).refusal).toBeUndefined();
    expect(existsSync(project.path(".env"))).toBe(false);
    const { files, undo } = (await project.ok("changes restore --yes --json")).json;
    expect(files.map(({ path }) => path).sort()).toEqual([".env", "data/a.csv"]);
    expect([project.read(".env"), statSync(project.path(".env")).mode & 0o777]).toEqual(["KEY=1", 0o600]);
    await project.ok(`${undo.replace("plan-auditor ", "")} --yes`);
    expect(existsSync(project.path(".env"))).toBe(false);
    await project.ok("changes undo --turn last --yes");
    expect(project.read(".env")).toBe("KEY=1");
  });

  test("loses nothing by a command that was announced and never ran", async () => {
    const { project, actor } = await setUpAlone({ ".env": "KEY=1" });
    await actor.ask("rm .env");
    await actor.stop();
    expect((await project.ok("changes list --json")).json.losses).toEqual([]);
  });

  test("is denied what is too large to save, unless it is moved, or can be made again", async () => {
    const { project, actor } = await setUpAlone();
    for (const file of ["data/big", "big", "node_modules/big"])
      writeSparse(project.path(file), LIMITS.keptFileBytes + 1);
    for (const command of ["git clean -fdX", "rm big", "rm -r data"])
      expect((await actor.ask(command)).refusal, command).toMatch(
        /big, which git does not hold and which is too large/,
      );
    expect(await actor.shell("mv big bigger; rm -rf node_modules")).toEqual(SILENCE);
  });

  test.for([
    ["bytes", LIMITS.savedIgnoredBytes / LIMITS.keptFileBytes + 1, LIMITS.keptFileBytes],
    ["files", LIMITS.savedIgnoredFiles + 1, 0],
  ])("is denied more ignored %s than can be saved", async ([, count, bytes]) => {
    const { project, actor } = await setUpAlone();
    for (let index = 0; index < count; index++) writeSparse(project.path(`data/${index}`), bytes);
    expect((await actor.ask("rm -rf data")).refusal).toContain("too large to save");
  });
});

test("another worktree is safe while its agent is there, and what is removed with it comes back", async () => {
  const { project } = await setUpAlone();
  const actor = hookedAgent(project, "here", { realProcess: true });
  const cwd = join(project.base, "topic");
  project.git("worktree", "add", "-q", cwd);
  const there = hookedAgent(project, "there", { cwd, realProcess: true });
  await project.ok("agents list", { cwd });
  await there.use("Write", { file_path: join(cwd, "work.js") }, () => writeFileSync(join(cwd, "work.js"), "work"));
  for (const command of ["git worktree remove --force ../topic", "git -C ../topic clean -fd", "rm -rf ../topic"])
    expect((await actor.ask(command)).refusal, command).toMatch(/topic.*work\.js.* agent claude-there/);
  expect((await actor.ask("rm -rf ../topic")).refusal).toContain(
    `Nothing was run. Leave the worktree ${cwd} as it is.`,
  );
  await there.end();
  expect((await actor.shell("git worktree remove --force ../topic")).warning).toContain("changes restore");
  expect(existsSync(cwd)).toBe(false);
  await project.ok("changes restore --agent claude-there --yes");
  expect(readFileSync(join(cwd, "work.js"), "utf8")).toBe("work");
});
