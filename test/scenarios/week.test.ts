// An ordinary week of three agents. The person is asked about the expectations that they changed, and nothing else.
import { expect, test } from "vitest";
import { createTeam, listNames, PUBLISH } from "../support/team";
import { keepStopsWarm } from "../support/warm-stops";

/** Fails once after each `touch ../hiccup`. */
const FLAKY = `const { test } = require("node:test"), fs = require("node:fs");
test("network", () => {
  const hiccup = process.env.HOME + "/../hiccup";
  if (!fs.existsSync(hiccup)) return;
  fs.rmSync(hiccup);
  throw new Error("timed out");
});
`;
const dependOn = (version: string) => ({
  "package.json": { name: "shop", version, dependencies: { round: version } },
  "package-lock.json": { lockfileVersion: 3, packages: { "node_modules/round": { version } } },
  "node_modules/round/package.json": { name: "round", version },
  "node_modules/round/index.js": `module.exports = Math.round; // ${version}\n`,
});

test("in a week the person is asked about two changed expectations, once each", { timeout: 600_000 }, async () => {
  keepStopsWarm();
  const team = await createTeam({
    files: { ...dependOn("1.0.0"), ".gitignore": "node_modules\n", "test/network.test.js": FLAKY },
    before: `echo 'module.exports = require("round")(9.2);' > src/cap.js
      edit add legacy 1 old; edit source legacy 2; save; ${PUBLISH}`,
    init: ["--known-failures"],
  });
  const [ada, bob, cy] = ["ada", "bob", "cy"].map((name) => team.agent(name));
  const asked = new Map();
  /** Ends the agent's turn, and returns what sends it back. */
  const stop = async (agent) => {
    const { refusal } = await agent.stop();
    for (const change of await team.listChanges()) asked.set(change.id, [change.agent, ...listNames(change)].join(" "));
    return refusal;
  };
  const work = async (agent, line: string) => {
    await team.play(`${agent.id.replace("claude-", "")}: ${line}`);
    expect(await stop(agent), team.story.join("\n")).toBeUndefined();
  };
  const changeExpectation = async (agent, line: string) => {
    await agent.prompt("change the price");
    await agent.shell(line);
    expect(await stop(agent)).toContain("tests explain");
    await team.project.ok("tests explain --reason asked", { env: { PLAN_AUDITOR_AGENT: agent.id } });
    expect(await stop(agent)).toBeUndefined();
  };
  for (const agent of [ada, bob, cy]) await agent.start();

  // Monday: a feature, whose author thinks again.
  await work(ada, "git switch -qc vat; edit add vat 7 a");
  await work(ada, "edit change vat 8; save");

  // Tuesday: a changed expectation waits for the person, and holds nobody else up.
  await changeExpectation(bob, "git switch -qc tips main; edit change tip 2");
  await team.play("you: touch ../hiccup");
  await work(cy, "edit add bonus 4 bonus");
  await team.play(`accept tip
    bob: save; git push -q origin tips
    PASS`);

  // Wednesday: teammates change, remove, move and add tests, and a branch is rebased onto that.
  await team.play(
    "team: edit change fee 6; edit drop rate; edit add levy 3 c; git mv test/network.test.js test/net.test.js",
  );
  await work(cy, "git switch -q main; git pull -q");
  await work(ada, "git switch -q vat; git rebase -q main; git push -q origin vat");

  // Thursday: a dependency is upgraded, and a break is its author's to mend.
  await cy.prompt("upgrade round");
  await cy.shell("git switch -qc upgrade main");
  await cy.use("Bash", { command: "npm install round@2" }, () => team.project.write(dependOn("2.0.0")));
  await cy.shell("edit source levy 0");
  expect(await stop(cy)).toContain("levy");
  await work(cy, "edit source levy 3; save");

  // Friday: a change is reviewed in its pull request instead, and everything is merged.
  await changeExpectation(ada, "edit change levy 4");
  await team.play(`ada: save; git push -q origin upgrade
    you: gh pr merge upgrade; gh pr merge vat; gh pr merge tips
    team: edit change vat 9`);
  await work(bob, "git switch -q main; git pull -q; git branch -qD vat tips upgrade");
  await team.play(`PASS
    inbox`);

  expect([...asked.values()]).toEqual([`${bob.id} tip`, `${ada.id} levy`]);
  expect((await team.project.ok("tests list --json")).json.flaky).toMatchObject([{ name: "network", count: 1 }]);
  await team.play("holds vat tip bonus levy fee");
});
