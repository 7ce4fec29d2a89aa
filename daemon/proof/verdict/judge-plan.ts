import type { StepResult } from "../../../shared/protocol/results";
import { checksIn } from "../../../shared/step-results";
import { nameSome, planFlag, plural } from "../../../shared/text";
import type { Plan } from "../../rules/contract/parse-plan";
import { explainMissingFile, explainViolation, type PlanEntry } from "../../state/plans/catalogue";
import { type AuditRecord, toAuditFact } from "../../state/plans/facts";
import { describeMigration } from "../../state/plans/python-files";
import { findLastResult, hasFailedCheck } from "../../state/plans/step-records";
import type { LedgerState } from "../../storage/ledger/state";
import type { Fingerprint } from "../../storage/workspace/fingerprint";
import { type Finding, finding } from "./findings";

/**
 * Returns everything that stands between an active plan and PASS. It reads authenticated records and `now`, the
 * fingerprint of the files, which is undefined if none was taken.
 */
export function judgePlan(state: LedgerState, entry: PlanEntry, now: Fingerprint | undefined): Finding[] {
  const { name, file, plan, sealed, changes } = entry;
  if (!entry.exists && entry.pythonFile !== undefined) {
    const hint = `Restore it, and have the operator run plan-auditor-migrate-seal. Or they can drop it: plan-auditor plan retire${planFlag(name, entry.isShadowed)}`;
    return [finding("plan_missing", name, { message: `${file} is sealed by ${entry.pythonFile}, and is gone`, hint })];
  }
  if (!entry.exists)
    return [
      finding("plan_missing", name, { message: `${file} is sealed, and is gone`, hint: explainMissingFile(entry) }),
    ];
  if (changes.violations.length > 0) {
    return [
      finding("seal_violated", name, {
        message: `plan ${name} differs from its seal`,
        hint: explainViolation(entry),
        problems: changes.violations,
      }),
    ];
  }
  if (!plan) {
    return [
      finding("plan_invalid", name, {
        message: `${file} is not valid`,
        hint: "Mend the file.",
        problems: entry.problems,
      }),
    ];
  }

  const failures = judgeSteps(state, name, plan, now);
  if (entry.pythonFile !== undefined) return [finding("not_sealed", name, describeMigration(name, entry.pythonFile))];
  if (!sealed) {
    const hint = `Seal it: plan-auditor plan verify${planFlag(name)}`;
    return [...failures, finding("not_sealed", name, { message: `plan ${name} is not sealed`, hint })];
  }
  const audit = state.get(toAuditFact(name))?.data;
  const isOfThisContract = audit?.plan_id === sealed.seal.plan_id && audit.contract === plan.hash;
  const unproven = isOfThisContract
    ? judgeAudit(audit, now)
    : toUnauditedFinding(name, audit ? "has changed since its audit" : "has not been audited");
  // An audit that passed shows that an earlier fault of the environment has gone.
  if (!unproven) return [...failures.filter(({ code }) => code === "check_failed"), ...judgeInputs(name, plan, now)];
  const addsNothing = failures.some(
    ({ code }) => code === unproven.code || (code === "check_failed" && unproven.code === "not_audited"),
  );
  return addsNothing ? failures : [...failures, unproven];
}

export function toParkedFinding({ name, sealed }: PlanEntry): Finding {
  const branch = sealed?.seal.branch;
  return finding("plan_parked", name, {
    message: `plan ${name} is parked on branch ${branch}`,
    hint: `Go back to it: git switch ${branch}`,
  });
}

/** Returns a finding if the inputs match no file, since a proof that rests on none could never go stale. */
function judgeInputs(name: string, { contract }: Plan, now: Fingerprint | undefined): Finding[] {
  if (!contract.inputs || now?.fileCount !== 0) return [];
  return [
    finding("inputs_empty", name, {
      message: `the inputs of plan ${name} match no file: ${nameSome(contract.inputs)}`,
      hint: 'Add the files that the checks depend on to "inputs", or remove that field, then: plan-auditor plan verify',
    }),
  ];
}

/** Returns findings for the steps whose last result, on these very files, was a failure or a fault. */
function judgeSteps(state: LedgerState, name: string, plan: Plan, now: Fingerprint | undefined): Finding[] {
  const results = plan.order.flatMap((step) => {
    const data = findLastResult(state, name, step)?.data;
    const isOutdated = data?.mode === "audit" && now?.changedOutside?.count;
    return now && data?.fingerprint === now.digest && !isOutdated ? [data.result] : [];
  });
  const failed = results.filter(hasFailedCheck);
  const faulty = results.filter(
    (result) => !hasFailedCheck(result) && checksIn(result).some((check) => check.environment_fault),
  );
  const report = (code: Finding["code"], steps: StepResult[], verb: string, fix: string): Finding[] => {
    if (steps.length === 0) return [];
    const message = `${steps.length === 1 ? "step" : "steps"} ${nameSome(steps.map(({ id }) => String(id)))} of plan ${name} ${verb}`;
    return [
      finding(code, name, {
        message,
        hint: `${fix}, then: plan-auditor audit`,
        problems: steps.flatMap(describeUnmet),
      }),
    ];
  };
  return [
    ...report("check_failed", failed, "failed on these files", "Fix the work"),
    ...report("environment_fault", faulty, "could not be checked", "Mend the environment"),
  ];
}

function describeUnmet(result: StepResult): string[] {
  return checksIn(result).flatMap(({ passed, check, detail }) =>
    passed ? [] : [`step ${result.id}: ${check}: ${detail}`],
  );
}

function judgeAudit(audit: AuditRecord, now: Fingerprint | undefined): Finding | undefined {
  const { plan, result, changed, holders, missing_tools } = audit;
  if (result === "inputs_changed") {
    const held = holders.length > 0 ? ` (held by ${nameSome(holders)})` : "";
    return finding("inputs_changed", plan, {
      message: `files changed while plan ${plan} was audited: ${nameSome(changed.paths, changed.count)}${held}`,
      hint: audit.is_restless
        ? `They changed in two runs in a row. If a check writes them, have it write the same each time; or keep them out of git, with .gitignore and, if they are tracked, git rm --cached; or leave them out of the plan's "inputs". Then: plan-auditor audit`
        : `Run plan-auditor audit again once they are still. If they are other work, narrow the plan's "inputs".`,
      files: changed,
    });
  }
  if (!now) return toUnauditedFinding(plan, "could not be compared with the files");
  if (now.digest !== audit.fingerprint || now.changedOutside?.count) {
    const files = now.digest === audit.fingerprint && now.changedOutside ? now.changedOutside : now.changed;
    if (result !== "passed") return toUnauditedFinding(plan, "has not been audited on these files");
    const { paths, count } = files;
    const what =
      count > 0 ? `${plural(count, "file")} changed since: ${nameSome(paths, count)}` : "files changed since";
    return finding("proof_stale", plan, {
      message: `the proof of plan ${plan} is stale; ${what}`,
      hint: "Prove it again: plan-auditor audit",
      files,
    });
  }
  if (missing_tools.length > 0) {
    const message = `plan ${plan} requires tools that are not on PATH: ${nameSome(missing_tools)}`;
    return finding("tool_missing", plan, { message, hint: "Install them, then: plan-auditor audit" });
  }
  if (result === "passed") return undefined;
  if (result === "selected")
    return toUnauditedFinding(plan, "passes the tests that the changes can reach, and its full audit is due");
  if (audit.objection) return finding(audit.objection.code, plan, audit.objection);
  const code = result === "failed" ? "check_failed" : "environment_fault";
  return finding(code, plan, {
    message: `the last audit of plan ${plan} did not pass on these files`,
    hint: "Run it again: plan-auditor audit",
  });
}

function toUnauditedFinding(plan: string, why: string): Finding {
  return finding("not_audited", plan, { message: `plan ${plan} ${why}`, hint: "Prove it: plan-auditor audit" });
}
