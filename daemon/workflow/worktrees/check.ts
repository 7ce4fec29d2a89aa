// Merges the checkouts' current files in a copy, and runs the sealed checks there. It changes no checkout's verdict.
import { EXIT, hasCode, UserError } from "../../../shared/errors";
import type { ParsedParams } from "../../../shared/protocol/methods";
import type { WorktreeCheck } from "../../../shared/protocol/worktrees";
import { nameSome } from "../../../shared/text";
import { hasFailure, nameFailure } from "../../proof/audit/failures";
import { type Call, getCallerEnvironment, getCallerFolder } from "../../state/context/call";
import { type Lease, withLease } from "../../state/context/lease";
import { findTop } from "../../storage/scratch/repository";
import { toText } from "../../storage/workspace/names";
import { blameWorktrees, MAX_RUNS } from "./blame";
import { type Capture, captureFiles } from "./capture";
import { type Checkout, readCheckouts, selectCheckout } from "./checkouts";
import { describeMissing, describeUnrelated } from "./list";
import { listConflicts, listUnrelated, Merger, mapFewAtOnce } from "./merger";
import { readHoldings } from "./plans";
import { readStandings } from "./standing";
import { Trials } from "./trials";
import { withWorkbench } from "./workbench";

const PURPOSE = { name: "worktrees check", activity: "checking the worktrees together" };
const EXIT_CODES = { PASS: EXIT.ok, FAIL: EXIT.failed, UNKNOWN: EXIT.unknown };

/** It is filled as the check goes, so that an UNKNOWN still says what was found. */
type Report = Omit<WorktreeCheck, "outcome" | "exit_code">;

interface Job {
  call: Call;
  lease: Lease;
  merger: Merger;
  report: Report;
}

export async function checkWorktrees(call: Call, { names }: ParsedParams<"worktrees.check">): Promise<WorktreeCheck> {
  const { workspace } = call.services;
  const { present, missing } = await readCheckouts(workspace);
  const named = names.map((name) => selectCheckout(present, name, getCallerFolder(call)));
  const warnings = names.length > 0 ? [] : missing.map(describeMissing);
  const report: Report = {
    worktrees: [],
    conflicts: [],
    failures: [],
    reason: null,
    plans: [],
    known_failures: 0,
    runs: 0,
    warnings,
  };
  try {
    const [home] = present;
    const own = present.find(({ root }) => root === workspace.root);
    if (!home || (own && findTop(own.root, getCallerEnvironment(call).HOME) !== own.top))
      throw createDoubt(`${workspace.root} is not part of a git repository that has a checkout`);
    await withLease(call, PURPOSE, (lease) =>
      withWorkbench(home, { signal: call.signal, within: lease.folder }, (bench) =>
        mergeAndCheck({ call, lease, merger: new Merger(bench), report }, present, named),
      ),
    );
  } catch (error) {
    if (!(error instanceof UserError && hasCode(error, "environment_fault", "scan_failed"))) throw error;
    report.reason = error.message;
  }
  const outcome = report.conflicts.length + report.failures.length > 0 ? "FAIL" : report.reason ? "UNKNOWN" : "PASS";
  return { outcome, exit_code: EXIT_CODES[outcome], ...report };
}

async function mergeAndCheck(job: Job, checkouts: Checkout[], named: Checkout[]): Promise<void> {
  const { merger, report } = job;
  const isWanted = (checkout: Checkout): boolean => named.length === 0 || named.includes(checkout);
  const capture = (checkout: Checkout): Promise<Capture | never[]> =>
    captureFiles(merger.bench, checkout).catch((error: Error) => {
      if (!hasCode(error, "scan_failed")) throw error;
      if (isWanted(checkout)) throw createDoubt(`the files of ${checkout.name} cannot be read: ${error.message}`);
      return [];
    });
  const captures = (await mapFewAtOnce(checkouts, capture)).flat();
  const wanted = captures.filter(({ checkout }) => isWanted(checkout));
  const pairs = await merger.mergePairs(wanted);
  const unrelated = listUnrelated(wanted, pairs);
  const isRelated = (each: Capture): boolean => !unrelated.some(({ sides }) => sides[1] === each);
  const members = wanted.filter(isRelated);
  report.worktrees = members.map(({ checkout }) => checkout.name);
  if (named.length > 0 && unrelated[0]) throw createDoubt(describeUnrelated(unrelated[0]));
  report.warnings.push(...unrelated.map((pair) => `${describeUnrelated(pair)}; it is left out`));
  report.conflicts = listConflicts(pairs.filter(({ sides }) => sides.every(isRelated)));
  if (report.conflicts.length > 0) return;

  for (const { checkout, unresolved } of members)
    if (unresolved.length > 0)
      throw createDoubt(
        `${checkout.name} has an unresolved conflict in ${nameSome(unresolved.map(toText))}. Resolve it, or name only the other worktrees`,
      );
  const merge = await merger.mergeAll(members);
  if (typeof merge === "string") await checkMerge(job, captures.filter(isRelated), members, merge);
  else report.conflicts = [merge];
}

async function checkMerge(job: Job, sources: Capture[], members: Capture[], merge: string): Promise<void> {
  const { call, merger, report } = job;
  const listCheckouts = (captures: Capture[]): Checkout[] => captures.map(({ checkout }) => checkout);
  const holders = sources.filter((each) => each.checkout.isMain || members.includes(each));
  const own = await readHoldings(call.services, listCheckouts(holders));
  // A bare repository has no main checkout to take a plan from.
  const holdings =
    [...own.values()].flat().length > 0 ? own : await readHoldings(call.services, listCheckouts(sources));
  const trials = new Trials({ ...job, sources, holdings });
  report.plans = [...new Set(trials.listPlans(members).map(({ seal }) => seal.plan))];
  if (report.plans.length === 0)
    throw createDoubt("they merge without a conflict, but no plan is sealed. Seal one: plan-auditor init --seal");
  try {
    const first = await trials.run(members, merge);
    report.known_failures = first.knownFailures;
    report.reason = first.faults[0] ?? null;
    if (first.failures.length === 0) return;

    // A flake would be put down to whichever worktrees were tried last.
    const again = await trials.run(members, merge);
    const failures = again.failures.filter((failure) => hasFailure(first.failures, failure));
    if (failures.length === 0)
      throw createDoubt(
        `flaky: ${nameSome(first.failures.map(nameFailure))} failed, and then did not on the same files`,
      );
    const standings = await readStandings(call, listCheckouts(members));
    const proven = members.filter((_, at) => standings[at]?.outcome === "PASS");
    const blamed = await blameWorktrees({ bench: merger.bench, trials, members, proven }, failures);
    Object.assign(report, { failures: blamed.failures, reason: null });
    if (blamed.isCutShort)
      report.warnings.push(`the search ended after ${MAX_RUNS} runs, so fewer worktrees may be the cause`);
  } finally {
    report.runs = trials.runs;
  }
}

function createDoubt(reason: string): UserError {
  return new UserError("environment_fault", reason);
}
