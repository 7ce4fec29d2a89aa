// Holds the work to every protected test, and sorts what it does not satisfy into test changes.

import { nameSome, oneLine, planFlag } from "../../../shared/text";
import { listEditsToSealedGuards, listGuardsToRestore } from "../../rules/guards/edits";
import { toAuthor } from "../../state/context/call";
import type { VerificationFailure } from "../../state/plans/facts";
import { findProtection } from "../../state/plans/protection";
import type { StoredTestChange } from "../../state/plans/test-changes";
import { toFileList } from "../../storage/workspace/fingerprint";
import { describeTest } from "../checks/judge-tests";
import { listOpenChanges } from "../inbox/open-changes";
import { storeSettled } from "../inbox/store-changes";
import { type AuditContext, type Comparison, compareWithBaselines } from "./audit-context";
import { followRenames } from "./follow-renames";
import { ChangeJudge, type JudgedChanges } from "./judge-changes";
import { NewForms } from "./new-forms";
import { NamedReplays } from "./replay-by-name";
import { canReplayByName, replayWhole } from "./replay-whole";
import { type Objection, Replays } from "./replays";

export interface ReviewInputs {
  comparisons: Comparison[];
  hasPassed: boolean;
  /** Whether the checks' own run may have seen other tests than the files have. */
  isSuspect: boolean;
  treeDigest: string | undefined;
}

export interface TestReview extends JudgedChanges, Pick<Replays, "flaky" | "hasRun"> {
  /** With the renames that were found applied. */
  comparisons: Comparison[];
  forms: NewForms;
  /** Whether every baseline was judged, so that a change which was not found is no longer true. */
  isComplete: boolean;
  failure: VerificationFailure | undefined;
}

const NO_CHANGES: JudgedChanges = { open: [], settled: [], standing: [], contested: [] };

export async function reviewTests(auditContext: AuditContext, inputs: ReviewInputs): Promise<TestReview> {
  const { call, catalogue, entry } = auditContext;
  const [replays, forms] = [new Replays(auditContext), new NewForms(auditContext)];
  const inbox = await listOpenChanges(call.services);
  let { comparisons } = inputs;
  let objections = await findObjections(replays, inputs, inbox);

  const renames = objections.length > 0 ? await followRenames(replays, forms, objections) : [];
  if (renames.length > 0) {
    await storeSettled(call.services, toAuthor(call.caller), renames);
    const { baselines } = await findProtection(
      call.services,
      { ...catalogue, state: call.services.ledger.state() },
      entry.name,
    );
    ({ comparisons } = await compareWithBaselines(auditContext, baselines, inputs.treeDigest));
    objections = await findObjections(replays, { ...inputs, comparisons }, inbox);
  }

  const changes =
    objections.length > 0 ? await new ChangeJudge(replays, forms, comparisons, inbox).judge(objections) : NO_CHANGES;
  const failure = changes.standing.length > 0 ? toVerificationFailure(auditContext, changes) : undefined;
  const { flaky, hasRun } = replays;
  return { ...changes, comparisons, forms, isComplete: inputs.hasPassed, failure, flaky, hasRun };
}

export async function findObjections(
  replays: Replays,
  inputs: ReviewInputs,
  inbox: StoredTestChange[],
): Promise<Objection[]> {
  const { comparisons, hasPassed, isSuspect } = inputs;
  const known = new Set(inbox.flatMap(({ tests }) => tests));
  const named = new NamedReplays(replays, {
    trustsCurrentRun: !isSuspect,
    hasPassed,
    isKnown: (test) => known.has(describeTest(test)),
  });
  const replayed = new Set<string>();
  const objections: Objection[] = [];
  for (const comparison of comparisons) {
    const { isNamed, needsReplay, differences, storedReports, baseline } = comparison;
    const key = JSON.stringify(listEditsToSealedGuards(differences));
    const isRepeat = replayed.has(key) && Object.keys(storedReports).length === 0;
    if (!isNamed && (isRepeat || !(needsReplay || (isSuspect && !baseline.inherited)))) continue;
    // Once the checks have failed, an exit code says nothing about the guards.
    if (isNamed || !hasPassed || (!isSuspect && canReplayByName(replays.auditContext, comparison)))
      objections.push(...(await named.judgeBaseline(comparison)));
    else {
      replayed.add(key);
      objections.push(...(await replayWhole(replays, comparison)));
    }
  }
  return objections;
}

function toVerificationFailure(auditContext: AuditContext, { standing, open }: JudgedChanges): VerificationFailure {
  const named = open.flatMap(({ files }) => files.filter(({ after, restored }) => after !== restored));
  const changed =
    named.length > 0 ? named : standing.flatMap(({ comparison }) => listGuardsToRestore(comparison.differences));
  const files = toFileList([...new Set(changed.map(({ path }) => path))]);
  const which = files.count > 0 ? `changed: ${nameSome(files.paths, files.count)}` : "were rewritten while they ran";
  const isInherited = standing.every(({ comparison }) => comparison.baseline.inherited);
  const cause = isInherited
    ? `passes its own checks, and fails tests that plan ${standing[0]?.comparison.baseline.inherited?.plan} protects${files.count > 0 ? `; ${which}` : ""}`
    : `passes only with its edited tests or settings, and fails with the protected ones; ${which}`;
  const problems = standing.map(({ result: { check, detail, excerpt = [] } }) => [
    `replay: ${oneLine(check, 200)}: ${detail}`,
    ...excerpt.map((line) => `    ${line}`),
  ]);
  return {
    code: "guards_changed",
    message: `plan ${auditContext.entry.name} ${cause}`,
    hint: composeHint(auditContext, open),
    problems: [...new Map(problems.map((lines) => [lines[0], lines])).values()].flat(),
    files,
    changes: open.map(({ id }) => id),
  };
}

function composeHint({ call, entry }: AuditContext, open: StoredTestChange[]): string {
  const { kind } = call.services.target;
  const fix = "Make the protected tests pass.";
  if (kind === "base_commit") return `${fix} If the change to them is intended, it needs a maintainer's review.`;
  const accept =
    kind === "workspace" && open.length > 0
      ? `plan-auditor tests diff ${open[0]?.id}, then tests accept, then plan-auditor audit`
      : `plan-auditor plan amend${planFlag(entry.name, entry.isShadowed)} --reason "..."`;
  return `${fix} If the change to them is intended, the operator can accept it: ${accept}`;
}
