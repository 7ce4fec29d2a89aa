// A backlog: what is imported, pulled and offered for it.
import { expect } from "vitest";
import { LIMITS } from "../../../shared/limits";
import { SETTINGS } from "../../support/fixtures";
import { retryAfter, startGitHub, upstream } from "../../support/github-server";
import { actor } from "../../support/running";
import { type Cases, costly, fileRefusedPast, refusedPast, requestRefusedPast, times } from "./cases";

const ISSUES = "../backlog/issues.jsonl";

const importing = (project) => project.ask("issue.import", { dir: "../backlog" });

function importingText(project, text) {
  project.write({ [ISSUES]: text });
  return importing(project);
}

async function pulling(project, intercept) {
  const github = Object.assign(await startGitHub({ "o/r": [upstream(1)] }), { intercept });
  return project.ask("issue.pull", { repo: "o/r" }, { env: github.env });
}

async function offering(project, solutionCount, taskCount) {
  const acceptance = { criteria: ["it works"], verification: ["try it"] };
  const task = (index) => ({
    id: `T${index}`,
    title: "t",
    scope: ".",
    action: "Fix",
    implementation: ["i"],
    acceptance,
  });
  const solutions = times(solutionCount, (index) => ({
    description: `way ${index}`,
    approach: "a",
    tasks: times(taskCount, task),
  }));
  const planner = actor(`reply(${JSON.stringify({ issues: [{ issue_id: "A", solutions }] })})`);
  project.write({ [SETTINGS]: { actors: { "local/planner": planner } } });
  await project.ask("issue.create", { id: "A", title: "an issue" });
  return project.ask("issue.plan", { actor: "local/planner" });
}

export const ISSUE_CASES: Cases = {
  importBytes: fileRefusedPast(LIMITS.importBytes, ISSUES, importing),
  importLineCharacters: refusedPast(LIMITS.importLineCharacters, (project, length) =>
    importingText(project, "x".repeat(length)),
  ),
  importLines: costly(
    refusedPast(
      LIMITS.importLines,
      (project, count) => importingText(project, `${"\n".repeat(count - 1)}x`),
      LIMITS.importBytes,
    ),
  ),
  exchangedIssues: costly(
    refusedPast(LIMITS.exchangedIssues, (project, count) =>
      importingText(project, times(count, (id) => `{"id":${id}}\n`).join("")),
    ),
  ),
  batchIssues: requestRefusedPast(LIMITS.batchIssues, "issue.plan", (batch_size) => ({ batch_size })),
  planningJobs: requestRefusedPast(LIMITS.planningJobs, "issue.plan", (jobs) => ({ jobs })),
  offeredSolutions: costly(async (project) =>
    expect(await offering(project, LIMITS.offeredSolutions + 1, 1)).toContain(`only ${LIMITS.offeredSolutions} of its`),
  ),
  solutionTasks: costly(refusedPast(LIMITS.solutionTasks, (project, count) => offering(project, 1, count))),
  githubWaitSec: costly(async (project) =>
    expect(await pulling(project, () => retryAfter(LIMITS.githubWaitSec + 1))).toMatch(
      /rate limit is used up until \d/,
    ),
  ),
  githubRequestSec: costly(async (project) => {
    const arrivals = [];
    const hangingOnce = (_request, serve) => (arrivals.push(performance.now()) === 1 ? new Promise(() => {}) : serve());
    expect(await pulling(project, hangingOnce)).toContain('"imported":1');
    expect(arrivals[1] - arrivals[0]).toBeGreaterThan((LIMITS.githubRequestSec - 1) * 1000);
  }),
};
