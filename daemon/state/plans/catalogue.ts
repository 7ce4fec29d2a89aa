import { dirname } from "node:path";
import { UserError } from "../../../shared/errors";
import type { PlanState } from "../../../shared/protocol/results";
import type { Settings } from "../../../shared/schemas/settings";
import { nameSome, planFlag } from "../../../shared/text";
import { sha256 } from "../../base/support/digest";
import { type Changes, compareContracts } from "../../rules/contract/compare";
import type { Plan } from "../../rules/contract/parse-plan";
import { compareSettings, readSettings } from "../../rules/contract/settings";
import { type Policies, readPolicies, requireValidPolicies } from "../../rules/policies/read-policies";
import { comparePolicies } from "../../rules/policies/rule";
import type { LedgerRecord } from "../../storage/ledger/record";
import type { LedgerState } from "../../storage/ledger/state";
import { isCommitted, isRepository, readCurrentBranch } from "../../storage/workspace/git";
import type { Services } from "../context/services";
import { readMarkedState } from "./closed-markers";
import { type Closure, type Guards, PLAN_FACTS, type Seal, toGuardsFact, toPlanFact } from "./facts";
import { inheritFromParent, listBorrowedPlans } from "./inherit";
import { matchDefaultContract, matchPartOfId } from "./match-plans";
import { DEFAULT_PLAN, type PlanFile, parsePlanCached, readPlanFiles, toPlanPath } from "./plan-files";
import { describeMigration, findPendingMigration, listPythonSealedPlans } from "./python-files";
import { resolvePlan } from "./resolve-plan";
import { describeNextReviewStep, STATUS_WORDS, toReviewLabel } from "./review-record";
import { isActive, listRunIds, readOpenReviews } from "./stored-plans";

/** One plan: its file as it is now, beside what the ledger says of it. */
export interface PlanEntry extends PlanFile {
  state: PlanState;
  exists: boolean;
  /** The record that last sealed or closed a plan of this name. */
  record: LedgerRecord<Seal | Closure> | undefined;
  sealed: { seal: Seal; plan: Plan; actor: string } | undefined;
  /** How the file, the settings and the policies differ from the seal. */
  changes: Changes;
  /** The Python tool's seal or request, while it binds this plan and has not been taken over. */
  pythonFile?: string | undefined;
  isPermanent?: boolean;
  /** A command that names no plan means another one, or refuses to choose. */
  isShadowed?: boolean;
}

export interface Catalogue {
  state: LedgerState;
  settings: Settings;
  policies: Policies;
  /** The default plan first, then by name. */
  entries: PlanEntry[];
  warnings: string[];
  /** Asked only to explain a word that names no entry. */
  listRunIds(): string[];
}

export async function readCatalogue(services: Services): Promise<Catalogue> {
  const { ledger, controlRoot } = services;
  const files = new Map(readPlanFiles(controlRoot).map((file) => [file.name, file]));
  const state = await inheritFromParent(services, files);
  for (const file of listBorrowedPlans(services, state, files)) files.set(file.name, file);
  const { values: settings, warnings } = readSettings(controlRoot);
  const sealedRules = state
    .listByPrefix(PLAN_FACTS)
    .flatMap(({ data }) => (data.state === "sealed" && data.policies) || []);
  const policies = readPolicies(controlRoot, settings, sealedRules);
  const names = [
    ...new Set([
      ...files.keys(),
      ...state.listByPrefix(PLAN_FACTS).map(({ data }) => data.plan),
      ...listPythonSealedPlans(controlRoot),
    ]),
  ];
  names.sort((a, b) => (a === DEFAULT_PLAN || (b !== DEFAULT_PLAN && a < b) ? -1 : 1));
  const entries = names.map((name) =>
    toEntry(services, { settings, policies }, name, files.get(name), state.get(toPlanFact(name))),
  );
  for (const entry of entries) {
    entry.pythonFile = findPendingMigration(controlRoot, state, entry.name);
    if (entry.state === "draft" && entry.pythonFile === undefined)
      entry.state = readMarkedState(controlRoot, entry) ?? "draft";
  }
  const implied = matchDefaultContract(entries);
  for (const entry of entries) entry.isShadowed = entry !== implied && entries.some(isActive);
  return {
    state,
    settings,
    policies,
    entries,
    listRunIds: () => ledger.read(listRunIds),
    warnings: [...warnings, ...policies.warnings],
  };
}

export async function readPlansToRun(services: Services, sealedOnly: boolean | undefined): Promise<Catalogue> {
  const catalogue = await readCatalogue(services);
  requireValidPolicies(catalogue.policies);
  return sealedOnly ? toSealedView(catalogue) : catalogue;
}

function toEntry(
  services: Services,
  { settings, policies }: Pick<Catalogue, "settings" | "policies">,
  name: string,
  found: PlanFile | undefined,
  record: PlanEntry["record"],
): PlanEntry {
  const file = found ?? { name, file: toPlanPath(name), plan: undefined, problems: [], warnings: [] };
  const changes: Changes = { violations: [], strengthenings: [] };
  const [exists, isPermanent] = [found !== undefined, file.plan?.contract.permanent ?? false];
  const entry: PlanEntry = { ...file, state: "draft", exists, isPermanent, record, sealed: undefined, changes };
  if (!record) return entry;
  if (record.data.state !== "sealed") {
    const isSamePlan = !found || record.data.contract === hashContent(entry);
    return isSamePlan ? { ...entry, state: record.data.state } : entry;
  }

  const seal = record.data;
  const sealed = { seal, plan: parsePlanCached(services.ledger.attachment(record), file.file), actor: record.actor };
  if (!found && isOnAnotherBranch(services.workspace.root, seal, file.file))
    return { ...entry, state: "parked", sealed };
  const edits =
    file.plan && file.plan.hash !== sealed.plan.hash
      ? compareContracts(sealed.plan.contract, file.plan.contract)
      : changes;
  const tuning = compareSettings(seal.settings, settings);
  // A malformed policy blocks by itself, and what it was meant to say is not known.
  const rules = policies.problems.length > 0 ? changes : comparePolicies(seal.policies ?? [], policies.rules);
  const violations = [...file.problems, ...edits.violations, ...tuning.violations, ...rules.violations];
  return {
    ...entry,
    state: "sealed",
    isPermanent: isPermanent || sealed.plan.contract.permanent,
    sealed,
    changes: {
      violations,
      strengthenings: [...edits.strengthenings, ...tuning.strengthenings, ...rules.strengthenings],
    },
  };
}

function isOnAnotherBranch(root: string, { branch }: Seal, file: string): boolean {
  return branch !== null && readCurrentBranch(root) !== branch && isRepository(root) && !isCommitted(root, file);
}

/** Returns the plans without what has been added since sealing, for callers that may run only sealed checks. */
export function toSealedView(catalogue: Catalogue): Catalogue {
  const entries = catalogue.entries.map((entry) =>
    entry.sealed && entry.plan && entry.changes.violations.length === 0 ? { ...entry, plan: entry.sealed.plan } : entry,
  );
  return { ...catalogue, entries };
}

/** Returns a hash of what a plan's file says, whether or not it is valid. */
export function hashContent({ exists, plan, problems }: PlanEntry): string | null {
  return exists ? (plan?.hash ?? sha256(problems.join("\n"))) : null;
}

/** Returns the plan that the word names, in any state, or else every active one. Throws if there is none. */
export function selectPlans(catalogue: Catalogue, word: string | undefined): PlanEntry[] {
  const active = catalogue.entries.filter(isActive);
  return word === undefined && active.length > 0 ? active : [selectPlan(catalogue, word)];
}

/** Returns the plan that the word names, else the one that goes without saying. Throws if there is none. */
export function selectPlan(catalogue: Catalogue, word: string | undefined): PlanEntry {
  const entry = findPlan(catalogue, word);
  if (entry) return entry;
  throw explainMissingPlan(catalogue, word);
}

export function findPlan({ entries, state }: Catalogue, word: string | undefined): PlanEntry | undefined {
  // A run's checks are sealed in its sandbox, so neither a run nor an issue leads to an entry.
  const plans = { contracts: entries, reviews: readOpenReviews(state), runIds: [], issues: [] };
  return resolvePlan(plans, { plan: word }, "contract")?.contract;
}

export function explainMissingPlan(catalogue: Catalogue, word: string | undefined): UserError {
  const { entries, state } = catalogue;
  const active = entries.filter(isActive).map(({ name }) => name);
  if (word === undefined && active.length > 0)
    return new UserError("bad_usage", `several plans are active: ${nameSome(active)}`, "Choose one with --plan NAME.");
  const waiting = readOpenReviews(state).find(
    (review) => review.status !== "approved" && (word ?? toReviewLabel(review)) === toReviewLabel(review),
  );
  if (waiting) {
    const message = `plan ${toReviewLabel(waiting)} is ${STATUS_WORDS[waiting.status]}, and none of its checks runs before approval`;
    return new UserError("no_plan", message, describeNextReviewStep(waiting));
  }
  const [run] = word === undefined ? [] : matchPartOfId(catalogue.listRunIds(), word, (id) => id);
  if (run) {
    const hint = `See it with plan-auditor plan status ${run}. To run its checks: plan-auditor plan execute ${run}`;
    return new UserError("wrong_status", `plan ${run} is a run, whose checks are sealed in its sandbox`, hint);
  }
  const known = nameSome(entries.map((entry) => `${entry.name} (${entry.state})`));
  const howToWrite = "Write one with: plan-auditor init";
  if (word !== undefined) {
    const hint = known ? `The plans here: ${known}.` : howToWrite;
    return new UserError("not_found", `there is no plan "${word}": ${toPlanPath(word)} does not exist`, hint);
  }
  if (!known)
    return new UserError("no_plan", `there is no plan: ${toPlanPath(DEFAULT_PLAN)} does not exist`, howToWrite);
  const hint = "Start the next one with: plan-auditor plan new NAME";
  return new UserError("no_plan", `there is no active plan, only ${known}`, hint);
}

export function requireValidPlan({ plan, file, exists, problems, warnings }: PlanEntry): Plan {
  if (plan) return plan;
  if (!exists)
    throw new UserError(
      "not_found",
      `${file} does not exist`,
      "Restore the file, or check out the branch that has it.",
    );
  throw new UserError("invalid_plan", `${file} is not valid`, undefined, [...problems, ...warnings]);
}

/** Returns the plan whose checks may run. Throws unless it is active, valid, and no weaker than its seal. */
export function requireRunnablePlan(entry: PlanEntry): Plan {
  assertMigrated(entry);
  const { name, state, file, exists, changes } = entry;
  if (state === "completed" || state === "retired") {
    throw new UserError(
      "no_plan",
      `plan ${name} is ${state}`,
      `Take it up again with: plan-auditor plan verify --plan ${name}`,
    );
  }
  if (state === "sealed" && !exists)
    throw new UserError("seal_violated", `${file} is sealed, and is gone`, explainMissingFile(entry));
  if (changes.violations.length > 0) {
    throw new UserError(
      "seal_violated",
      `plan ${name} differs from its seal`,
      explainViolation(entry),
      changes.violations,
    );
  }
  return requireValidPlan(entry);
}

export function assertMigrated({ name, pythonFile }: PlanEntry): void {
  if (pythonFile === undefined) return;
  const { message, hint } = describeMigration(name, pythonFile);
  throw new UserError("migration_needed", message, hint);
}

export function requireSeal(entry: PlanEntry): Seal {
  return requireSealed(entry).seal;
}

export function requireSealed({ name, sealed }: PlanEntry): NonNullable<PlanEntry["sealed"]> {
  if (sealed) return sealed;
  throw new UserError(
    "not_sealed",
    `plan ${name} is not sealed`,
    `Seal it first: plan-auditor plan verify${planFlag(name)}`,
  );
}

export function requireGuards(state: LedgerState, plan: string): Guards {
  const guards = state.get(toGuardsFact(plan))?.data;
  if (!guards) throw new Error(`plan ${plan} is sealed without its guards`);
  return guards;
}

export function explainViolation({ name, isShadowed }: PlanEntry): string {
  const flag = planFlag(name, isShadowed);
  return `Undo the change (plan-auditor plan inspect --sealed${flag} prints the sealed plan), or have the operator accept it: plan-auditor plan amend${flag} --reason "..."`;
}

export function explainMissingFile({ name, file, isShadowed }: PlanEntry): string {
  const flag = planFlag(name, isShadowed);
  return `Restore it: mkdir -p ${dirname(file)} && plan-auditor plan inspect --sealed${flag} > ${file}. Or the operator can drop it: plan-auditor plan retire${flag}`;
}
