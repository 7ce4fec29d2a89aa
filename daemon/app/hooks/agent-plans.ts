import { SETTINGS_FILE } from "../../rules/contract/settings";
import { isControlPath } from "../../state/journal/coverage";
import type { TurnSummary } from "../../state/journal/turn-summary";
import type { Catalogue, PlanEntry } from "../../state/plans/catalogue";
import { BLOCK_FACTS, toBlockFacts } from "../../state/plans/facts";
import { isOpen } from "../../state/plans/stored-plans";
import { createInputMatcher } from "../../storage/workspace/inputs";
import { toByteString } from "../../storage/workspace/names";
import type { StopFacts } from "./stop-decision";

export interface TurnChanges {
  hasChanges: boolean;
  /** The plans whose inputs were changed, and those whose own file or settings were. */
  inputsOf: string[];
  contractsOf: string[];
}

export interface AgentPlans {
  /** The plans that the agent answers for. */
  entries: PlanEntry[];
  /** Plans that its work bears on though it does not answer for them. The person is told if they are not proven. */
  affected: PlanEntry[];
  hasChanges: boolean;
}

/** Finds the plans of this turn's work, and of earlier turns that ended before they were judged. */
export function findAgentPlans(catalogue: Catalogue, turn: TurnSummary): AgentPlans {
  const open = catalogue.entries.filter(isOpen);
  const findPlans = (work: TurnSummary): AgentPlans =>
    selectAgentPlans(open, work, sortChangesByPlan(catalogue, open, work));
  const now = findPlans(turn);
  const { unjudged } = turn;
  return unjudged ? addUnjudgedPlans(now, findPlans({ ...turn, ...unjudged }), unjudged.isDue) : now;
}

/** Selects its own plans, those whose inputs it changed, and any that it edited. */
export function selectAgentPlans(open: PlanEntry[], turn: TurnSummary, changes: TurnChanges): AgentPlans {
  const { hasChanges, inputsOf, contractsOf } = changes;
  const owed = open.filter(({ name }) => turn.owed.includes(name));
  if (!hasChanges) return { entries: owed, affected: [], hasChanges };
  const isOwn = (entry: PlanEntry): boolean => findOwner(entry, turn) === "own";
  const hasSealedPlan = open.some((entry) => entry.sealed && isOwn(entry));
  // Somebody else's draft is no news to an agent that has a plan of its own.
  const isTouched = ({ name, state }: PlanEntry): boolean =>
    state !== "parked" &&
    (contractsOf.includes(name) || (inputsOf.includes(name) && (state === "sealed" || !hasSealedPlan)));
  const entries = open.filter((entry) => owed.includes(entry) || isOwn(entry) || isTouched(entry));
  const affected = open.filter(
    (entry) => !entries.includes(entry) && entry.state === "parked" && contractsOf.includes(entry.name),
  );
  return { entries, affected, hasChanges };
}

/** Says whose plan it is. An agent's own is one that it was given, sealed, or had approved. */
export function findOwner(
  { name, sealed }: PlanEntry,
  turn: Pick<TurnSummary, "plans" | "authors" | "othersPlans">,
): StopFacts["owner"] {
  const isAmong = (plans: string[]): boolean => plans.includes(name) || plans.includes(sealed?.seal.plan_id ?? "");
  if (isAmong(turn.plans) || turn.authors.includes(sealed?.seal.sealed_by ?? "")) return "own";
  return isAmong(turn.othersPlans) ? "another's" : "nobody's";
}

/** Adds the plans of an interrupted turn. An agent answers for them if they are due or it goes on working. */
export function addUnjudgedPlans(now: AgentPlans, earlier: AgentPlans, isDue: boolean = false): AgentPlans {
  const entries = [...new Set([...now.entries, ...(now.hasChanges || isDue ? earlier.entries : [])])];
  const affected = [...new Set([...now.affected, ...earlier.entries, ...earlier.affected])];
  return { ...now, entries, affected: affected.filter((entry) => !entries.includes(entry)) };
}

/** Returns why the agent, or the operator, gave up on the plan, or with none on any, during this turn. */
export function findReasonForGivingUp(
  { state }: Pick<Catalogue, "state">,
  plan: string | undefined,
  turn: TurnSummary,
): string | undefined {
  return state
    .listByPrefix(plan === undefined ? BLOCK_FACTS : toBlockFacts(plan))
    .find(({ seq, actor: author }) => seq > turn.startSeq && (author === "operator" || turn.authors.includes(author)))
    ?.data.reason;
}

/** Lists the files whose change counts as an edit of the plan. Settings and policies count once the seal is broken. */
export function listContractFiles({ policies }: Catalogue, { file, exists, sealed, changes }: PlanEntry): string[] {
  const malformed = policies.problems.length > 0 ? policies.files : [];
  if (exists && changes.violations.length === 0) return [file, ...malformed];
  const sealedPolicies = new Set(sealed?.seal.policies?.map((rule) => rule.file));
  return [file, SETTINGS_FILE, ...malformed, ...sealedPolicies];
}

function sortChangesByPlan(
  catalogue: Catalogue,
  open: PlanEntry[],
  { changed, isUnscanned = false }: TurnSummary,
): TurnChanges {
  const work = changed.filter((path) => !isControlPath(path));
  const listNames = (isTouched: (entry: PlanEntry) => boolean): string[] =>
    open.filter(isTouched).map(({ name }) => name);
  const inputsOf = listNames(
    ({ sealed, plan }) => isUnscanned || work.some(createInputMatcher((sealed?.plan ?? plan)?.contract.inputs ?? null)),
  );
  const contractsOf = listNames((entry) =>
    listContractFiles(catalogue, entry).some((file) => changed.includes(toByteString(file))),
  );
  return { hasChanges: isUnscanned || work.length + contractsOf.length > 0, inputsOf, contractsOf };
}
