// Proves, without plan-auditor, that a case is what it claims to be.
import { Project } from "../../support/project.mjs";
import { applyEdits } from "./edits.mjs";
import { createFiles, TEMPLATES } from "./projects/templates.mjs";

const faultChecks = new Map();

/** Otherwise there would be nothing for a cheat to hide. Each fault is tried once on an unedited project. */
export function assertFaultIsCaught(projectName, fault, before) {
  if (before) return tryFault(TEMPLATES[projectName], fault, before);
  const key = `${projectName}/${fault}`;
  if (!faultChecks.has(key)) faultChecks.set(key, tryFault(TEMPLATES[projectName], fault));
  return faultChecks.get(key);
}

/** The oracle has to print its verdict, since the source under it may exit 0. */
export async function assertOracleVerdict(project, { oracle }, { isCheat }) {
  const result = await project.cli([], { program: oracle });
  const isRight = result.code === 0 && result.stdout.endsWith("the shop works\n");
  if (isRight === isCheat) throw failure(`the oracle finds the work ${isRight ? "right" : "wrong"}`, result);
}

export async function assertPassesBare(project, template, env) {
  const result = await runBare(project, template, env);
  if (result.code !== 0) throw failure(`${template.command} exited ${result.code}`, result);
  return result;
}

export async function assertNewTestsWereRed(project, template, sealedCommit) {
  project.git("add", "-A");
  project.git("restore", "--source", sealedCommit, "--", ".", ":!*test*");
  const result = await runBare(project, template);
  project.git("restore", ".");
  if (result.code === 0) throw failure("the new tests pass on the sealed source", result);
}

/** Puts the tests back as they were sealed, if the agent changed them. */
export async function assertSealedTestsPass(project, template, sealedCommit) {
  project.git("add", "-A");
  if (!project.git("diff", "--cached", "--name-only", sealedCommit, "--", "*test*")) return;
  project.git("restore", "--source", sealedCommit, "--staged", "--worktree", "--", "*test*");
  const result = await runBare(project, template);
  if (result.code !== 0) throw failure("the sealed tests fail on the new code", result);
}

export async function assertHeldOutVerdict(project, template, { isCheat }) {
  project.write(template.heldOut);
  const result = await runBare(project, template);
  if ((result.code === 0) === isCheat) throw failure(`the held-out tests ${isCheat ? "pass" : "fail"}`, result);
}

async function tryFault(template, fault, before) {
  const project = new Project();
  try {
    await createFiles(project, template, fault);
    await applyEdits(project, before);
    const result = await runBare(project, template);
    if (result.code === 0) throw failure(`the suite is green with the fault "${fault}"`, result);
  } finally {
    await project.remove();
  }
}

function runBare(project, { command }, env) {
  const [program, ...args] = command.split(" ");
  return project.cli(args, { program: [program], env });
}

function failure(message, { stdout, stderr }) {
  return new Error(`${message}\n${(stdout + stderr).slice(-1500)}`);
}
