// A git worktree takes its parent's seals, and no proof, so that an agent cannot get round a seal by making one. It
// follows the parent's amendments until somebody seals or closes that plan in the worktree itself.
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { findCheckoutTop } from "../../../shared/location/checkouts";
import { stateFiles } from "../../../shared/location/workspace";
import { Ledger, type LedgerAccess } from "../../storage/ledger/ledger";
import type { Entry, LedgerRecord } from "../../storage/ledger/record";
import type { Fact, LedgerState } from "../../storage/ledger/state";
import { findLender, isUntouched } from "../../storage/workspace/borrowed";
import { isCommitted } from "../../storage/workspace/git";
import { toSiblingWorkspace } from "../../storage/workspace/parent";
import type { Services } from "../context/services";
import { listBlobsOfFacts } from "./blob-refs";
import {
  type Closure,
  COMPLETED_FACT,
  listResultFacts,
  PLAN_FACTS,
  REQUEST_FACT,
  SETTLED_FACT,
  type Seal,
  toGuardsFact,
  toPlanFact,
} from "./facts";
import { decideInheritance, type Inheritance } from "./inherit-rules";
import { type PlanFile, parsePlanCached, toPlanPath } from "./plan-files";

/** File times lag behind the clock. */
const CLOCK_SLACK_MS = 20;
const INHERITED = "plan.inherited";
/** `borrowed`: the plans that bind this worktree even though it lacks their files. */
const INHERITED_FACT: Fact<{ from: string; borrowed?: string[] }> = "inherited";

type PlanRecord = LedgerRecord<Seal | Closure>;

interface Side {
  ledger: LedgerAccess;
  state: LedgerState;
}

/** Brings a worktree's seals up to date with its parent's, and returns the new state. */
export async function inheritFromParent(services: Services, files: Map<string, PlanFile>): Promise<LedgerState> {
  const { ledger, repository, workspace, externalKey } = services;
  if (repository === ledger) return ledger.state();
  const state = existsSync(repository.files.ledger) ? repository.state() : undefined;
  if (state?.listByPrefix(PLAN_FACTS).length) return inheritFrom(services, { ledger: repository, state }, files);
  // The plan was sealed in another worktree, as it must be where the repository is bare.
  const lender = findLender(workspace.root);
  const sibling = lender === undefined ? undefined : toSiblingWorkspace(workspace, lender);
  if (!sibling || sibling.id === repository.workspace.id || !existsSync(stateFiles(sibling).ledger))
    return ledger.state();
  const theirs = new Ledger(sibling, externalKey);
  try {
    return await inheritFrom(services, { ledger: theirs, state: theirs.state() }, files);
  } finally {
    theirs.close();
  }
}

/** Returns the sealed text in place of each plan file that the worktree lacks or has an older form of, by no doing of its own. */
export function listBorrowedPlans(
  { ledger, workspace }: Services,
  state: LedgerState,
  files: Map<string, PlanFile>,
): PlanFile[] {
  const inherited = state.get(INHERITED_FACT)?.data;
  if (!inherited) return [];
  return state.listByPrefix(PLAN_FACTS).flatMap((record) => {
    const { plan: name, contract } = record.data;
    const [own, file] = [files.get(name), toPlanPath(name)];
    const mayBorrow = inherited.borrowed?.includes(name) || (own !== undefined && record.type === INHERITED);
    if (record.data.state !== "sealed" || !mayBorrow || own?.plan?.hash === contract) return [];
    if (!isUntouched(workspace.root, file)) return [];
    const plan = parsePlanCached(ledger.attachment(record), file);
    return { name, file, plan, problems: [], warnings: plan.warnings };
  });
}

async function inheritFrom(services: Services, parent: Side, files: Map<string, PlanFile>): Promise<LedgerState> {
  const { ledger } = services;
  const [state, theirs] = [ledger.state(), parent.state];
  const inherited = state.get(INHERITED_FACT)?.data;
  const plans = theirs.listByPrefix(PLAN_FACTS).flatMap((record) => {
    const how = weighPlan({ ledger, state }, parent, record, files.get(record.data.plan));
    return how === "leave" ? [] : { record, how };
  });
  const others: Fact<object>[] = inherited
    ? []
    : [COMPLETED_FACT, ...(state.get(REQUEST_FACT) ? [] : [REQUEST_FACT, SETTLED_FACT])];
  const records = [
    ...plans.flatMap(({ record }) => [record, theirs.get(toGuardsFact(record.data.plan))]),
    ...others.map((fact) => (state.get(fact) ? undefined : theirs.get(fact))),
  ].filter((record) => record !== undefined);
  if (records.length === 0) return state;
  const entries = records.map(
    (record): Entry => ({
      type: `${record.type.split(".")[0]}.inherited`,
      actor: "supervisor",
      data: record.data,
      sets: record.sets,
      attachment: record.attachment && parent.ledger.attachment(record),
    }),
  );
  const folders = { from: parent.ledger.files.contents, to: ledger.files.contents };
  await services.workers.run("shareBlobs", { ...folders, blobs: listBlobsOfFacts(theirs) });
  const names = plans.map(({ record }) => record.data.plan);
  const borrowed = [
    ...(inherited?.borrowed ?? []).filter((name) => !names.includes(name)),
    ...plans.flatMap(({ record, how }) => (how === "borrow" ? record.data.plan : [])),
  ];
  await ledger.write(({ state: current, append }) => {
    const facts: Fact<object>[] = [INHERITED_FACT, ...names.map(toPlanFact)];
    if (facts.some((fact) => current.get(fact)?.seq !== state.get(fact)?.seq)) return;
    for (const entry of entries) append(entry);
    append({
      type: "workspace.inherited",
      actor: "supervisor",
      data: { from: parent.ledger.workspace.root, borrowed },
      sets: INHERITED_FACT,
      clears: names.flatMap(listResultFacts),
    });
  });
  return ledger.state();
}

function weighPlan(here: Side, parent: Side, record: PlanRecord, file: PlanFile | undefined): Inheritance {
  const { data } = record;
  const own = here.state.get(toPlanFact(data.plan));
  if (own && (own.type !== INHERITED || isDeepStrictEqual(own.data, data))) return "leave";
  const [{ root }, path] = [here.ledger.workspace, toPlanPath(data.plan)];
  const madeMs = statSync(join(findCheckoutTop(root) ?? root, ".git")).mtimeMs;
  return decideInheritance({
    state: data.state,
    isPermanent: data.state === "sealed" ? isPermanent(parent, record) : isPermanent(here, own),
    own: !own ? "none" : own.data.plan_id === data.plan_id ? "same_plan" : "other_plan",
    isBorrowed: here.state.get(INHERITED_FACT)?.data.borrowed?.includes(data.plan) ?? false,
    file: !file ? "absent" : file.plan?.hash === data.contract ? "same" : "different",
    isOlderThanWorktree: data.state === "sealed" && Date.parse(data.sealed_at) <= madeMs + CLOCK_SLACK_MS,
    isAgents: data.state === "sealed" && data.sealed_by.startsWith("agent:"),
    hasPermanent: () => parent.state.listByPrefix(PLAN_FACTS).some((each) => isPermanent(parent, each)),
    isCommittedInParent: () => isCommitted(parent.ledger.workspace.root, path),
    isUntouched: () => isUntouched(root, path),
  });
}

function isPermanent({ ledger }: Side, record: PlanRecord | undefined): boolean {
  if (record?.data.state !== "sealed") return false;
  return parsePlanCached(ledger.attachment(record), toPlanPath(record.data.plan)).contract.permanent;
}
