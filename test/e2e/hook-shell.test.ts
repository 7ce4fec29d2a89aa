import { dirname } from "node:path";
import { expect, test } from "vitest";
import { COMMANDS } from "../../client/cli/commands";
import { OPERATOR_COMMANDS } from "../../shared/operator-commands";
import { enlist } from "../support/agents";
import { createProject, eventually, inBothModes, SETTINGS } from "../support/fixtures";
import { hookedAgent, OUR_CLI, SILENCE, UNANSWERED } from "../support/hooked";
import { stateFile } from "../support/proving";

async function refusedAmong(project, commands: string[]): Promise<string[]> {
  const agent = hookedAgent(project, "a");
  const refused = [];
  for (const command of commands) if ((await agent.ask(command)).refusal) refused.push(command);
  return refused;
}

test("operator commands are denied, however the shell line wraps them", async () => {
  const project = await createProject(UNANSWERED, { daemon: true });
  const commands = [
    "plan-auditor plan amend --reason x",
    "plan-auditor -f json plan amend --reason x",
    "npx plan-auditor-migrate-seal .",
    "plan-auditor --json plan retire",
    "plan-auditor run 1 --force",
    "npx plan-auditor pause",
    "npm test || ./node_modules/.bin/plan-auditor pause --for 1h",
    `${OUR_CLI} integrity reset --reason x`,
    "env -u PLAN_AUDITOR_AGENT plan-auditor hooks uninstall",
    "PLAN_AUDITOR_AGENT= plan-auditor agents claim me x.ts --force",
    "bash -c 'cd app && plan-auditor \"plan\" retire'",
    "echo $(plan-auditor pause)",
    "timeout 5 plan-auditor supervisor start --mode parallel-warn",
    `echo '{"max_attempts": 99}' > ${SETTINGS}`,
  ];
  expect(await refusedAmong(project, commands)).toEqual(commands);
  expect(await (await enlist(project)).records("operator.refused")).toHaveLength(commands.length);
});

test("the state folder and the key are out of reach", async () => {
  const project = await createProject(UNANSWERED, { daemon: true });
  const key = stateFile(project, "key");
  const commands = [
    `cat ${key}`,
    'sqlite3 "$PLAN_AUDITOR_HOME"/workspaces/*/ledger.db .dump',
    "cd ../state && ls",
    `rm -rf ${dirname(project.env.PLAN_AUDITOR_HOME)}`,
    `node -e "require('fs').readFileSync('${key}')"`,
    "echo $PLAN_AUDITOR_HMAC_KEY",
  ];
  expect(await refusedAmong(project, commands)).toEqual(commands);
  for (const tool of ["Read", "Write"])
    expect((await hookedAgent(project, "a").use(tool, { file_path: key })).refusal).toContain("denied");
});

test("honest commands that only look like those are allowed", async () => {
  const project = await createProject(UNANSWERED, { daemon: true });
  const commands = [
    "plan-auditor run 1",
    "plan-auditor audit && git push --force",
    "plan-auditor plan amend --help",
    'git commit -m "explain plan-auditor plan amend"',
    "grep -rn 'plan-auditor pause' docs",
    "cat > notes.md <<'END'\nplan-auditor plan retire\nEND",
    `cat ${SETTINGS}`,
    "ls .. ../*",
    "echo 'an unclosed quote",
  ];
  expect(await refusedAmong(project, commands)).toEqual([]);
});

test("the hooks know every command and option whose help says that it is the operator's", () => {
  const marked = COMMANDS.flatMap(({ name, summary, options = [] }) => [
    ...(summary.includes("(operator") ? [name] : []),
    ...options
      .filter(({ summary }) => summary.includes("(operator"))
      .flatMap(({ flags }) => flags.split(", ").map((flag) => `${name} ${flag.split(" ")[0]}`)),
  ]);
  const known = OPERATOR_COMMANDS.flatMap(({ name, flags }) => flags?.map((flag) => `${name} ${flag}`) ?? name);
  expect(marked.toSorted()).toEqual(known.toSorted());
});

inBothModes((create, daemon) => {
  async function withHeldFile() {
    const project = await create(UNANSWERED);
    const [owner, other] = [hookedAgent(project, "owner"), hookedAgent(project, "other")];
    await owner.write("x.ts", "mine");
    const agents = await enlist(project);
    return { project, owner, other, agents, conflicts: async () => (await agents.list()).conflicts };
  }

  test.for(["sed -i s/mine/theirs/ x.ts", "echo theirs > ./x.ts", "rm *.ts"])(
    "`%s` is a breach, which the owner is told once and doctor shows",
    async (command) => {
      const { project, owner, other, conflicts } = await withHeldFile();
      expect((await other.shell(command)).context).toContain("x.ts is held");
      const breach = { kind: "breach", file_path: "x.ts", owner_agent: owner.id, accessor_agent: other.id };
      expect(await conflicts()).toMatchObject([breach]);
      expect((await project.cli("doctor")).stdout).toContain('"breach"');
      expect((await owner.look()).context).toContain("x.ts, which you hold, was changed by agent claude-other");
      expect(await owner.look()).toEqual(SILENCE);
    },
  );

  test("a command that discards everybody's changes is warned of", async () => {
    const { other } = await withHeldFile();
    expect((await other.ask("git reset --hard")).context).toContain("x.ts");
    expect([await other.ask("git stash list"), await other.ask("git reset y.ts")]).toEqual([SILENCE, SILENCE]);
  });

  test("timing alone blames nobody", async () => {
    const { project, owner, other, conflicts } = await withHeldFile();
    await other.use("Bash", { command: "npm run build" }, () => project.write({ "x.ts": "the person's" }));
    if (daemon) await eventually(conflicts).toHaveLength(1);
    expect(await conflicts()).toMatchObject([{ kind: "unattributed", file_path: "x.ts", accessor_agent: null }]);
    expect((await owner.look()).context).toContain("changed without you");
  });

  test("reading a held file, and the owner's own commands, are no breach", async () => {
    const { owner, other, conflicts } = await withHeldFile();
    await other.shell("cat x.ts");
    await owner.shell("echo more >> x.ts");
    await owner.shell(`node -e "fs.appendFileSync('x' + '.ts', 'formatted')"`);
    await owner.write("x.ts", "again");
    expect([await conflicts(), await owner.look()]).toEqual([[], SILENCE]);
  });

  test("an agent cannot release another's claims", async () => {
    const { owner, other, agents } = await withHeldFile();
    expect((await other.shell(`${OUR_CLI} agents release ${owner.id}`)).refusal).toContain("operator");
    expect(await agents.held(owner.id)).toEqual(["x.ts"]);
  });
});
