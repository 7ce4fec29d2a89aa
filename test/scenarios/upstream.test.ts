import { chmodSync, readdirSync } from "node:fs";
import { describe, expect, onTestFinished, test } from "vitest";
import { pruneBlobs } from "../../daemon/app/upkeep/prune-blobs";
import { Services } from "../../daemon/state/context/services";
import { listBlobsOfFacts } from "../../daemon/state/plans/blob-refs";
import { findUntrustedUpstream, findUpstream, recordTrust } from "../../daemon/state/plans/upstream";
import { readDoings } from "../../daemon/state/plans/upstream-doings";
import { BlobStore } from "../../daemon/storage/workspace/blob-store";
import { toHash } from "../../daemon/storage/workspace/content-ref";
import { TASKS } from "../../daemon/tasks";
import { LIMITS } from "../../shared/limits";
import { locateWorkspace } from "../../shared/location/workspace";
import { createProject, nodeCheck, PLAN, planOf, SETTINGS } from "../support/fixtures";
import { hookedAgent } from "../support/hooked";

const MAIN = "refs/remotes/origin/main";
const MINE = ["test/a.txt: a > mine"];
const AS_AGENT = { env: { PLAN_AUDITOR_AGENT: "bot" } };

/** Stands in for a forge: it squashes the branch `feature` onto main, with $SUBJECT as the message. */
const FORGE = `#!/bin/sh
cd "$HOME/../team" && git pull -q && git merge -q --squash origin/feature && git commit -qm "\${SUBJECT:-Work}" && git push -q`;
const TEAMMATE = "(cd ../team && git pull -q && echo theirs > test/b.txt && git commit -qam theirs && git push -q)";

/** A clone of a bare remote, on a branch `feature` that changes one test. A teammate has another clone. */
async function setUp({ isSealed = true } = {}) {
  const project = await createProject({
    [PLAN]: planOf(nodeCheck("")),
    "test/a.txt": "a\n",
    "test/b.txt": "b\n",
    "../home/.gitconfig": "[user]\nname = t\nemail = t@example.invalid\n[init]\ndefaultBranch = main\n",
    "../bin/gh": FORGE,
    "../bin/glab": FORGE,
  });
  for (const name of ["gh", "glab"]) chmodSync(project.path(`../bin/${name}`), 0o755);
  const env = { PATH: `${project.path("../bin")}:${project.env.PATH}` };
  const person = (line) => project.ok([line], { program: ["sh", "-ec"], env });
  await person(`git init -q; git add -A; git commit -qm one; git init -q --bare ../remote.git
    git remote add origin ../remote.git; git push -qu origin main; git clone -q ../remote.git ../team
    git checkout -qb feature; echo mine > test/a.txt; git commit -qam mine`);
  if (isSealed) await project.ok("plan verify --no-baseline");
  const open = (root = project.root) => {
    const services = new Services(locateWorkspace(root, project.env), undefined);
    services.workers.run = async (task, input) => TASKS[task](input);
    onTestFinished(() => services.close());
    return services;
  };
  const services = open();
  const listHeld = async (from = services) => {
    const store = new BlobStore(from.ledger.files.contents);
    const show = (content) => content && store.read(toHash(content), "a file").toString().trim();
    const { held } = await findUpstream(from, { upstream: MAIN });
    return held.map(({ path, before, after }) => `${path}: ${show(before)} > ${show(after)}`);
  };
  return { project, person, agent: hookedAgent(project, "one", { env }), services, open, listHeld };
}

describe("what an agent's command holds", () => {
  const PUSHED = "git push -q origin feature";
  const EVIL = "git clone -q --bare . ../evil.git; git -C ../evil.git branch -f main feature";
  const SCRIPT = "echo 'git push -q ../remote.git HEAD:main' > ../ship.sh";

  // What the person does first, what the agent runs, what the person does then, and what is held.
  test.for([
    ["", "git push origin HEAD:main", `${TEAMMATE}; git fetch`, MINE],
    ["", "git push ../remote.git feature:refs/heads/main", "", MINE],
    ["", 'git push "$(git remote get-url origin)" HEAD:main && git reset --hard main', "git fetch", MINE],
    ["git checkout -q main", "git merge feature && git push ../remote.git && git checkout -b next", "", MINE],
    [TEAMMATE, "git pull --rebase ../remote.git main && git push origin HEAD:main", "", MINE],
    [TEAMMATE, "git pull --rebase origin main && git push ../remote.git HEAD:main", "git fetch", MINE],
    [SCRIPT, "sh ../ship.sh", "git fetch", MINE],
    ["git config alias.ship 'push origin HEAD:main'", "git ship", "", MINE],
    ["", `node -e 'child_process.execFileSync("git", ["push", "../remote.git", "HEAD:main"])'`, "", MINE],
    ["", "git clone -b feature . ../copy && git -C ../copy push ../remote.git HEAD:main", "git fetch", MINE],
    ["git config core.logAllRefUpdates false; rm -r .git/logs", "git push origin HEAD:main; git fetch", "", MINE],
    ["", `git update-ref -m 'fetch: fast-forward' ${MAIN} HEAD`, "", MINE],
    ["", `git fetch . feature:${MAIN}`, "", MINE],
    ["", `git rev-parse HEAD > .git/${MAIN}`, "", MINE],
    [EVIL, "git -c remote.origin.fetch= fetch ../evil.git main:remotes/origin/main; git fetch . main", "", MINE],
    [EVIL, "git remote set-url origin ../evil.git", "git fetch", MINE],
    [EVIL, "git remote set-url origin ../evil.git; git fetch; git remote set-url origin ../remote.git", "", MINE],
    [`${PUSHED}; ${TEAMMATE}`, "gh pr merge --squash", "git fetch", MINE],
    [`${PUSHED}; git checkout -q main`, "glab mr merge feature && git branch -D feature && git pull", "", MINE],
    [`${PUSHED}; git checkout -q main; ${TEAMMATE}`, "gh api -X PUT repos/o/r/pulls/7/merge", "git fetch", MINE],
    [`${PUSHED}; git checkout -q main; ${TEAMMATE}`, "SUBJECT='Work (#7)' gh pr merge 7", "git fetch", MINE],
    [
      `git reset -q --hard main; ${TEAMMATE}; git fetch`,
      "git push -f ../remote.git HEAD:main",
      "",
      ["test/b.txt: theirs > b"],
    ],
    ["", "d=$(mktemp -d -p ..); git clone -b feature . $d; git -C $d push ../remote.git HEAD:main", "git fetch", MINE],
    ["", `git update-ref -d ${MAIN}`, `git update-ref ${MAIN} HEAD`, MINE],
    [PUSHED, 'cd "$(git rev-parse --show-toplevel)" && git push -u origin HEAD', `${TEAMMATE}; git fetch`, []],
    [TEAMMATE, "git fetch", "", []],
    [TEAMMATE, "git config user.name bot && git pull --rebase origin main", "", []],
    [`${TEAMMATE}; ${EVIL}; git remote add fork ../evil.git`, "git fetch --all; git fetch fork", "", []],
    [TEAMMATE, 'git remote set-url origin "file://$PWD/../remote.git/" && git fetch', "", []],
    ["", "git push -u origin HEAD", "gh pr merge; git fetch", []],
    ["git init -q --bare ../fork.git", "git remote add fork ../fork.git && git push fork HEAD:main", "", []],
    [TEAMMATE, "git push origin HEAD:main", "git pull -q --rebase origin main; git push -q origin HEAD:main", []],
  ])("%j, then the agent's %j, then %j", async ([first, command, then, held]) => {
    const { person, agent, listHeld } = await setUp();
    await person(first || "true");
    expect((await agent.shell(command)).refusal).toBeUndefined();
    await person(then || "true");
    expect(await listHeld()).toEqual(held);
  });

  test("a command whose end is never reported holds its own push, and none of the person's", async () => {
    const { project, person, agent, listHeld } = await setUp();
    await agent.ask("npm start");
    await person("echo theirs > test/b.txt; git commit -qam theirs; git push -q origin HEAD:main");
    expect(await listHeld()).toEqual([]);
    await agent.ask("git push origin HEAD:main");
    await person("echo again > test/a.txt; git commit -qam again; git push -q origin HEAD:main");
    expect(await listHeld()).toEqual(["test/a.txt: mine > again"]);
    await agent.prompt("go on");
    await person("echo later > test/b.txt; git commit -qam later; git push -q origin HEAD:main");
    await agent.write(`.git/${MAIN}`, project.git("rev-parse", "HEAD~"));
    expect(await listHeld()).toEqual(["test/a.txt: mine > again", "test/b.txt: later > theirs"]);
  });

  test("a push in the background is held after its tool has returned and the turn is over", async () => {
    const { person, agent, listHeld } = await setUp();
    await agent.use("Bash", { command: "sleep 5; git push origin HEAD:main", run_in_background: true });
    await agent.prompt("go on");
    await person("git push -q origin HEAD:main");
    expect(await listHeld()).toEqual(MINE);
  });

  test("a workspace in a folder of the repository gets its own files, by its own paths", async () => {
    const { project, open, listHeld } = await setUp();
    const cwd = project.path("test");
    project.write({ [`test/${PLAN}`]: planOf(nodeCheck("")) });
    await project.ok("plan verify --no-baseline", { cwd });
    await hookedAgent(project, "two", { cwd, realProcess: true }).shell(
      "echo x > ../other.txt; echo new > é.txt; git add ..; git commit -qm more; git push origin HEAD:main",
    );
    expect(await listHeld(open(cwd))).toEqual(["a.txt: a > mine", "\xc3\xa9.txt: null > new"]);
  });

  test("a merge by number holds no other branch once it has arrived", async () => {
    const { person, agent, listHeld } = await setUp();
    await person(
      "git push -q origin feature; git checkout -qb next main; echo next > test/b.txt; git commit -qam next",
    );
    await agent.shell("gh pr merge 7");
    expect((await listHeld()).sort()).toEqual([...MINE, "test/b.txt: b > next"]);
    await person("git fetch");
    expect(await listHeld()).toEqual(MINE);
    await person("git rebase -q origin/main; git push -q origin HEAD:main");
    expect(await listHeld()).toEqual(MINE);
  });

  test("a changed URL holds nothing once it is back and fetched, or amended", async () => {
    const { project, person, agent, listHeld } = await setUp();
    await person(EVIL);
    await agent.shell("git remote set-url origin ../evil.git");
    await person(`git fetch; git remote set-url origin ../remote.git; ${TEAMMATE}`);
    expect(await listHeld()).toEqual(MINE);
    await person("git fetch");
    expect(await listHeld()).toEqual([]);
    await agent.shell("git remote set-url origin ../evil.git");
    await person("git fetch");
    expect((await project.ok("plan amend --no-baseline --reason moved")).stdout).toContain("changed the remote");
    expect(await listHeld()).toEqual([]);
  });

  test("worktrees share what is held, and it outlives pruning and many pushes", async () => {
    const { project, person, services, open, listHeld } = await setUp();
    await person("git worktree add -q ../linked -b linked");
    const agent = hookedAgent(project, "two", { cwd: project.path("../linked"), realProcess: true });
    await agent.shell("git push origin HEAD:main");
    expect(await listHeld(open(project.path("../linked")))).toEqual(MINE);
    const { ledger } = services;
    const { batches, ...rest } = readDoings(ledger.state());
    const data = { ...rest, batches: Array(LIMITS.heldUpstreamBatches).fill(batches[0]) };
    await ledger.append({ type: "upstream.held", actor: "supervisor", data, sets: "upstream/doings" });
    await agent.shell("echo more > test/b.txt; git commit -qam more; git push origin HEAD:main");
    expect(readDoings(ledger.state()).batches).toHaveLength(1);
    pruneBlobs({
      root: project.root,
      files: ledger.files,
      blobs: listBlobsOfFacts(ledger.state()),
      facts: [],
      beforeMs: Infinity,
    });
    expect(await listHeld()).toEqual([...MINE, "test/b.txt: b > more"]);
    expect(readdirSync(`${services.workspace.stateDir}/watches`)).toEqual([]);
  });
});

describe("which ref a seal names", () => {
  const sealNext = async (project, name, options = {}) => {
    project.write({ [`.plan-auditor/plans/${name}.json`]: planOf(nodeCheck("")) });
    const { json } = await project.ok(`plan verify --plan ${name} --no-baseline --json`, options);
    return json.plans[name].seal.upstream;
  };

  test("an agent cannot choose another, and the operator can", async () => {
    const { project, person, agent } = await setUp();
    expect((await project.ok("plan verify --no-baseline --format text")).stdout).toContain("Upstream: origin/main.");
    await agent.shell("git push origin feature && git remote set-head origin feature");
    expect(await sealNext(project, "second")).toBe(MAIN);
    await person("git remote add upstream ../remote.git; git fetch -q upstream");
    expect(await sealNext(project, "third", AS_AGENT)).toBe(MAIN);
    const { json } = await project.ok("plan amend --plan default --no-baseline --reason fork --json");
    expect(json.changes).toContain("upstream changed from origin/main to upstream/main");
  });

  test("trusted_branch is sealed, and must be a remote-tracking ref", async () => {
    const { project, person } = await setUp();
    await person("git push -q origin main:release");
    project.write({ [SETTINGS]: { trusted_branch: "feature" } });
    expect((await project.cli("plan verify --no-baseline", AS_AGENT)).stdout).toContain("trusted_branch changed");
    expect((await project.cli("plan amend --reason x")).stderr).toContain("names no single remote-tracking ref");
    for (const trusted_branch of ["release", "origin/release", "refs/remotes/origin/release"]) {
      project.write({ [SETTINGS]: { trusted_branch } });
      const { json } = await project.ok("plan amend --no-baseline --reason x --json");
      expect(json.seal.upstream).toBe("refs/remotes/origin/release");
    }
  });

  test("where the seal names none, the person is asked once", async () => {
    const { project, person, services } = await setUp({ isSealed: false });
    await person("git remote add upstream ../remote.git; git fetch -q upstream; git pack-refs --all");
    expect(await sealNext(project, "first", AS_AGENT)).toBeNull();
    const tip = project.git("rev-parse", "main");
    const upstream = { ref: "refs/remotes/upstream/main", tip, fork: tip, held: [] };
    const look = async () => [await findUpstream(services, {}), await findUntrustedUpstream(services, {})];
    const answer = (yes) => services.repository.write((writer) => recordTrust(writer, "operator", upstream.ref, yes));
    expect(await look()).toEqual([undefined, upstream]);
    await answer(false);
    expect(await look()).toEqual([undefined, undefined]);
    await answer(true);
    expect(await look()).toEqual([upstream, undefined]);
    await person(`git symbolic-ref ${upstream.ref} refs/heads/feature`);
    expect(await look()).toEqual([undefined, undefined]);
  });
});
