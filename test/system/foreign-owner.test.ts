import { execFileSync } from "node:child_process";
import { chmodSync } from "node:fs";
import { expect, test } from "vitest";
import { createProject } from "../support/fixtures";
import { hookedAgent, UNANSWERED } from "../support/hooked";

test("a repository that git refuses as another user's is named with the fix, and never judged without git", async () => {
  const git = execFileSync("sh", ["-c", "command -v git"]).toString().trim();
  // Git's own switch for its tests, since only root could give the folder away.
  const wrapper = `#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec ${git} "$@"\n`;
  const project = await createProject({ ...UNANSWERED, "answer.txt": "42", "../bin/git": wrapper });
  chmodSync(project.path("../bin/git"), 0o755);
  project.commitAll();
  await project.ok("plan verify --no-baseline");
  await project.ok("audit");
  project.env.PATH = `${project.path("../bin")}:${project.env.PATH}`;

  const fix = `git config --global --add safe.directory ${project.root}`;
  for (const command of ["doctor", "audit", "hooks install git"]) {
    const { code, stdout, stderr } = await project.cli(command);
    expect([command, code, stdout + stderr]).toEqual([command, 3, expect.stringContaining(fix)]);
  }
  const agent = hookedAgent(project, "a");
  await agent.shell("echo 42 > other.txt");
  expect(await agent.stop()).toEqual({ warning: expect.stringContaining(fix) });

  project.git("config", "--global", "--add", "safe.directory", project.root);
  await project.ok("audit");
});
