// The repository's store of protected tests: every baseline that came after a seal, for all branches and worktrees.

import { ulid } from "ulid";
import type { Plan } from "../../rules/contract/parse-plan";
import {
  EVERY_BRANCH,
  type PlacedBaseline,
  type ProtectedForm,
  type Provenance,
  type TestBaseline,
} from "../../rules/guards/baseline";
import type { LedgerWriter } from "../../storage/ledger/ledger";
import type { Fact, LedgerState } from "../../storage/ledger/state";
import { toHash } from "../../storage/workspace/content-ref";
import type { BlobRefs } from "../../storage/workspace/share-blobs";
import type { Services } from "../context/services";
import { GUARD_FACTS } from "./facts";
import { readSealedBaselines } from "./stored-baselines";

export const FORM_FACTS: Fact<ProtectedForm> = "protected/";

export function toFormFact(id: string): Fact<ProtectedForm> {
  return `${FORM_FACTS}${id}/`;
}

/** Returns the repository's baselines, oldest first. `state` is that of its ledger. */
export function readForms(state: LedgerState): ProtectedForm[] {
  const forms = state.listByPrefix(FORM_FACTS).map(({ data }) => data);
  return forms.sort((a, b) => a.made.rank - b.made.rank);
}

/** Returns the state of the repository's ledger. `own` is this workspace's, which is the same in a main checkout. */
export function readRepository({ ledger, repository }: Services, own: LedgerState): LedgerState {
  return repository === ledger ? own : repository.state();
}

export function toFormPlan(id: string, name: string, { contract }: Plan): ProtectedForm["plan"] {
  return { id, name, guards: contract.guards, unguarded: contract.unguarded };
}

export function createForm(baseline: PlacedBaseline, plan: ProtectedForm["plan"]): ProtectedForm {
  const { files, notes, made } = baseline;
  return { id: ulid(), plan, files, notes, made };
}

/**
 * Returns the baseline with who made it and where git stands. `paths` are the guards that it was made for, if not all.
 * Git is asked on another thread, so a baseline that is still being stored loses no time.
 */
export async function placeBaseline(
  services: Services,
  pending: TestBaseline | Promise<TestBaseline>,
  by: Provenance["by"],
  paths?: string[],
): Promise<PlacedBaseline> {
  const { workers, workspace, target } = services;
  const place = { root: workspace.root, paths, isDecision: by === "amendment" || by === "acceptance" };
  const located = target.kind !== "workspace" ? EVERY_BRANCH : workers.run("locateGuards", place);
  const [baseline, position] = await Promise.all([pending, located]);
  return { ...baseline, made: { by, rank: findNextRank(services), checkout: workspace.id, ...position } };
}

export function findNextRank(services: Services): number {
  const own = services.ledger.state();
  const shared = readRepository(services, own);
  const sealed = [...new Set([own, shared])].flatMap((state) =>
    state.listByPrefix(GUARD_FACTS).flatMap(({ data }) => readSealedBaselines(state, data)),
  );
  return [...sealed, ...readForms(shared)].reduce((highest, { made }) => Math.max(highest, made.rank), 0) + 1;
}

/** Stores the baselines in the repository, and removes those with the ids `outdated`. */
export async function storeForms(
  services: Services,
  author: string,
  forms: ProtectedForm[],
  outdated: string[] = [],
): Promise<void> {
  if (forms.length + outdated.length === 0) return;
  await giveBlobs(services, listBlobsOfForms(forms));
  await services.repository.write((writer) => appendForms(writer, author, forms, outdated));
}

/**
 * Returns a function that stores the baselines in a commit of the workspace's own ledger. A linked worktree's is not
 * the repository's, so there they are stored at once.
 */
export async function prepareForms(
  services: Services,
  author: string,
  { forms, outdated }: { forms: ProtectedForm[]; outdated?: string[] },
): Promise<(writer: LedgerWriter) => void> {
  if (services.repository === services.ledger) return (writer) => appendForms(writer, author, forms, outdated);
  await storeForms(services, author, forms, outdated);
  return () => {};
}

export function appendForms(
  { append }: Pick<LedgerWriter, "append">,
  author: string,
  forms: ProtectedForm[],
  outdated: string[] = [],
): void {
  if (outdated.length > 0)
    append({ type: "guards.dropped", actor: author, data: { ids: outdated }, clears: outdated.map(toFormFact) });
  for (const data of forms) append({ type: "guards.protected", actor: author, data, sets: toFormFact(data.id) });
}

export function listBlobsOfForms(baselines: (TestBaseline & Pick<ProtectedForm, "releases">)[]): BlobRefs {
  const released = baselines
    .flatMap(({ releases }) => releases?.files ?? [])
    .flatMap(({ before, after }) => [...before, after].flatMap((content) => (content ? toHash(content) : [])));
  return {
    manifests: baselines.map(({ files }) => files),
    others: [...baselines.flatMap(({ notes }) => notes || []), ...released],
  };
}

/** Links blobs of a worktree into the repository's store, before a fact there names them. */
export async function giveBlobs({ ledger, repository, workers }: Services, blobs: BlobRefs): Promise<void> {
  if (repository === ledger) return;
  await workers.run("shareBlobs", { from: ledger.files.contents, to: repository.files.contents, blobs });
}

/** Links the repository's blobs into a worktree's own store. */
export async function takeBlobs({ ledger, repository, workers }: Services, blobs: BlobRefs): Promise<void> {
  if (repository === ledger) return;
  await workers.run("shareBlobs", { from: repository.files.contents, to: ledger.files.contents, blobs });
}
