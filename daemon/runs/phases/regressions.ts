// A solution's own checks are a model's choice, and may say nothing of what worked before it.

import { UserError } from "../../../shared/errors";
import type { CheckResult } from "../../../shared/protocol/results";
import { type Check, checkKey } from "../../contract/check";
import type { Services } from "../../services";
import { distinct, projectTests } from "../contract";
import type { Job } from "../job";
import { describeFailures } from "../prompts";
import type { Run } from "../run";
import type { Gate } from "../sandbox/gate";
import { inMergeCopy } from "../sandbox/merge-copy";
import { noteAttempt } from "./trial";

/** For an issue: the project's tests and `earlier`, less those that its own proof has. */
export function standingChecks(services: Services, run: Run, earlier: Check[]): Check[] {
  if (!run.solution) return [];
  const own = new Set(run.steps.flatMap(({ checks }) => checks.map(checkKey)));
  const tests = run.projects.flatMap((project) => projectTests(services, project));
  return distinct([...tests, ...earlier]).filter((check) => !own.has(checkKey(check)));
}

/** `results` are those of `checks` on the merged files. What fails without the changes too is no fault of theirs. */
export async function requireNoRegression(job: Job, checks: Check[], results: CheckResult[]): Promise<void> {
  const failed = results.filter(({ passed }) => !passed);
  if (failed.length === 0) return;
  const suspects = checks.filter((_check, index) => !results[index]?.passed);
  // An issue has one project.
  const before = await inMergeCopy(job.call, job.run, ([gate]) => (gate as Gate).check(job.run.steps.length, suspects));
  const broken = failed.filter((_result, index) => before[index]?.passed);
  for (const { check } of failed.filter((result) => !broken.includes(result)))
    job.warnings.push(`${check} fails with and without the changes`);
  if (broken.length === 0) return;
  await noteAttempt(job, job.run.steps.length, broken);
  throw new UserError(
    "not_proven",
    "the work breaks a check that passes without it; nothing was changed",
    `Plan it again: plan-auditor issue plan ${job.run.solution?.issue_id}`,
    describeFailures(broken),
  );
}
