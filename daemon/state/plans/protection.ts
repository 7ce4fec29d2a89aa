// Which forms of the tests a plan is held to in this checkout: its own, upstream's, and those of plans that no longer
// run here.

import { sha256 } from "../../base/support/digest";
import { listCommandChecks } from "../../rules/contract/contract";
import type { Plan } from "../../rules/contract/parse-plan";
import { type BindingBaseline, EVERY_BRANCH, type ProtectedForm } from "../../rules/guards/baseline";
import { type GuardSpec, toGuardSpec } from "../../rules/guards/rules";
import type { Change } from "../../storage/workspace/changes";
import type { Services } from "../context/services";
import { type Catalogue, type PlanEntry, requireGuards } from "./catalogue";
import {
  listBlobsOfForms,
  readForms,
  readRepository,
  storeForms,
  takeBlobs,
  toFormFact,
  toFormPlan,
} from "./protected-forms";
import { readCompletedBaselines, readSealedBaselines } from "./stored-baselines";
import { findUpstream, type Upstream } from "./upstream";

/** How many commits' trees the repository keeps for one plan. Any other is stored again when it is needed. */
const MAX_COMMIT_FORMS = 12;
/** A branch that has not pulled yet may need a baseline that upstream has taken over, so it is kept this long. */
const KEEP_ABSORBED_MS = 7 * 86_400_000;
const NO_SPEC: GuardSpec = { guards: [], unguarded: [], commands: {} };

export interface Protection {
  /** The plan's own first. The very first has every guard. */
  baselines: BindingBaseline[];
  /** The ids of the baselines that can be dropped, since upstream has long taken them over. */
  absorbed: string[];
  upstream: Upstream | undefined;
}

/** Several checkouts' files, merged in a copy. They are held to whatever binds one of those checkouts. */
export interface MergedCheckouts {
  checkouts: { root: string; checkout: string }[];
  copy: string;
  /** With the fork of the merge. */
  upstream: Upstream | undefined;
  /** Decisions that are not stored. */
  forms: ProtectedForm[];
}

/** Returns what binds the plan in this checkout. For a name that is not sealed, that is only what it would inherit. */
export async function findProtection(
  services: Services,
  catalogue: Catalogue,
  name: string,
  merged?: MergedCheckouts,
): Promise<Protection> {
  const { workers, workspace, ledger } = services;
  const { state, entries } = catalogue;
  const sealed = entries.find((entry) => entry.name === name)?.sealed;
  const repository = readRepository(services, state);
  const forms = [...readForms(repository), ...(merged?.forms ?? [])];
  const { own, others, witnesses: active } = sortByPlan(catalogue, forms, name);
  const witnesses = others.length > 0 ? active : keepTelling(own, active);
  const upstream = merged ? merged.upstream : sealed && (await findUpstream(services, sealed.seal));
  const isTask = sealed !== undefined && !sealed.plan.contract.permanent && !requireGuards(state, name).was_green;
  const spec = sealed ? toGuardSpec(sealed.plan.contract) : NO_SPEC;
  const [{ root, checkout } = { root: workspace.root, checkout: workspace.id }, ...mergedWith] =
    merged?.checkouts ?? [];
  const place = { root, contents: ledger.files.contents, spec };
  const decisions = [...own, ...others, ...witnesses].filter(({ releases }) => releases);
  await takeBlobs(services, listBlobsOfForms([...own, ...others, ...decisions]));
  const selection = await workers.run("selectBaselines", {
    ...place,
    ...{ own, others, witnesses, checkout, mergedWith, bindsEveryBranch: isTask },
    upstream: upstream?.fork ?? undefined,
    held: upstream?.held ?? [],
  });

  const { held } = selection;
  const findTree = async (commit: string | undefined): Promise<ProtectedForm | undefined> =>
    commit && sealed && own[0] ? findCommitForm(services, forms, own[0], sealed.plan, commit, held) : undefined;
  const [fork, newest] = [await findTree(selection.fork), await findTree(selection.upstream)];
  const baselines = [...(fork ? [fork] : []), ...selection.baselines];
  if (!newest && decisions.length === 0)
    return { baselines: baselines.map((stored) => ({ ...stored, stored })), absorbed: [], upstream };
  const bound = await workers.run("bindBaselines", {
    ...place,
    copy: merged?.copy,
    baselines,
    upstream: newest,
    decisions: decisions.sort((a, b) => a.made.rank - b.made.rank),
    binding: selection.decisions,
    elsewhere: witnesses.map(({ id }) => id),
    held,
  });
  const isOld = (id: string): boolean => {
    const { at, data } = repository.get(toFormFact(id)) ?? {};
    return at !== undefined && !data?.releases && Date.now() - Date.parse(at) > KEEP_ABSORBED_MS;
  };
  return { baselines: bound.baselines, absorbed: bound.absorbed.filter(isOld), upstream };
}

/** Marks a plan's baselines for other plans to inherit. The checks of a plan that is not given run no more. */
export function markInherited<T extends ProtectedForm>(baselines: T[], open?: Plan): T[] {
  const checks = open ? listCommandChecks(open.order) : [];
  return baselines.map((baseline) => {
    const { name: plan, guards, unguarded } = baseline.plan;
    return { inherited: { plan, guards, unguarded, checks, isCompleted: !open }, ...baseline };
  });
}

/** Returns the baselines of an open plan that this workspace's ledger holds, the seal's first. */
export function listSealedForms({ state }: Catalogue, { name, sealed }: PlanEntry): ProtectedForm[] {
  if (!sealed) return [];
  const plan = toFormPlan(sealed.seal.plan_id, name, sealed.plan);
  return readSealedBaselines(state, requireGuards(state, name)).map((baseline) => ({ ...baseline, plan }));
}

/** Sorts the baselines into the plan's own, those that it may inherit, and those of the other active plans. */
function sortByPlan(
  catalogue: Catalogue,
  forms: ProtectedForm[],
  name: string,
): Record<"own" | "others" | "witnesses", ProtectedForm[]> {
  const open = catalogue.entries.filter(({ sealed }) => sealed);
  const later = forms.filter(({ made }) => made.by !== "commit");
  const byPlan = new Map(open.map(({ sealed }): [string | undefined, ProtectedForm[]] => [sealed?.seal.plan_id, []]));
  const closed: ProtectedForm[] = [];
  for (const form of later) (byPlan.get(form.plan.id) ?? closed).push(form);
  const listOwn = (entry: PlanEntry): ProtectedForm[] => {
    const sealed = listSealedForms(catalogue, entry);
    const stored = byPlan.get(entry.sealed?.seal.plan_id) ?? [];
    // Another worktree may have completed the plan, and so have stored its seal.
    return [...sealed, ...stored.filter((form) => !sealed.some(({ id }) => id === form.id))];
  };
  const rest = open.filter((entry) => entry.name !== name);
  return {
    own: open.filter((entry) => entry.name === name).flatMap(listOwn),
    others: [
      ...markInherited([...readCompletedBaselines(catalogue.state), ...closed]),
      ...rest.flatMap((entry) => (entry.state === "parked" ? markInherited(listOwn(entry), entry.sealed?.plan) : [])),
    ],
    witnesses: rest.flatMap((entry) => (entry.state === "sealed" ? listOwn(entry) : [])),
  };
}

/**
 * Keeps those of the other active plans' baselines that bear on a plan which inherits nothing: the decisions, and the
 * uncommitted work that moves to another branch together with one of those or with the plan's own.
 */
function keepTelling(own: ProtectedForm[], witnesses: ProtectedForm[]): ProtectedForm[] {
  const telling = [...own, ...witnesses.filter(({ releases }) => releases)];
  const loose = new Set(telling.flatMap(({ made }) => (made.uncommitted.length > 0 ? made.commit : [])));
  return witnesses.filter(({ releases, made }) => releases || (made.uncommitted.length > 0 && loose.has(made.commit)));
}

/** Returns the baseline of a trusted commit, without what agents put there. It is stored when it is first needed. */
async function findCommitForm(
  services: Services,
  forms: ProtectedForm[],
  seal: ProtectedForm,
  { contract }: Plan,
  commit: string,
  held: Change[],
): Promise<ProtectedForm> {
  const { workers, workspace, ledger } = services;
  const spec = toGuardSpec(contract);
  const id = sha256(JSON.stringify([seal.plan.id, spec, commit, held])).slice(0, 26);
  const known = forms.find((form) => form.id === id);
  if (known) return takeBlobs(services, listBlobsOfForms([known])).then(() => known);
  const baseline = await workers.run("storeTree", { ...services.toScanPlace(), spec, commit, earlier: seal });
  const tree = await workers.run("leaveOutHeld", { contents: ledger.files.contents, baseline, held });
  const made = { ...EVERY_BRANCH, by: "commit" as const, rank: 0, checkout: workspace.id, commit };
  const form = { ...tree, id, plan: seal.plan, made };
  const earlier = forms.filter((each) => each.made.by === "commit" && each.plan.id === seal.plan.id);
  const outdated = earlier.slice(0, 1 - MAX_COMMIT_FORMS).map((each) => each.id);
  await storeForms(services, "supervisor", [form], outdated);
  return form;
}
