// Runs in the files worker. Chooses the baselines that bind the checkout as it is now.

import { BlobStore } from "../../storage/workspace/blob-store";
import type { Change } from "../../storage/workspace/changes";
import { describeFile } from "../../storage/workspace/file-content";
import { toContentMap } from "../../storage/workspace/manifests";
import { toByteString } from "../../storage/workspace/names";
import { type ProtectedForm, type Provenance, readNotes } from "./baseline";
import { classifyByConvention } from "./conventions";
import { Texts } from "./forms";
import { History } from "./provenance";
import { GuardRules, type GuardSpec } from "./rules";

export interface BaselineChoice {
  root: string;
  contents: string;
  spec: GuardSpec;
  /** The workspace's id. */
  checkout: string;
  /** Other checkouts whose files are merged with this one's. What binds one of them binds the merge. */
  mergedWith?: Pick<BaselineChoice, "root" | "checkout">[] | undefined;
  /** The plan's own, its seal first. */
  own: ProtectedForm[];
  /** Whether the seal holds a task, which a branch must not be able to leave behind. */
  bindsEveryBranch: boolean;
  /** Those of plans that are parked or completed, each with its `inherited`. */
  others: ProtectedForm[];
  /** Those of the other active plans. What the operator sealed or amended there may release others. */
  witnesses: ProtectedForm[];
  /** The newest commit of upstream in the checkout's ancestry. */
  upstream: string | undefined;
  /** The changes that agents put into upstream. */
  held: Change[];
}

export interface Selection {
  /** The plan's own, followed by those that it inherits from other plans. */
  baselines: ProtectedForm[];
  /** The ids of the baselines with releases that bind the checkout, whichever plan they come from. */
  decisions: string[];
  /** Where the checkout's line left the seal's, if it did so before the seal. That commit stands in for the seal. */
  fork: string | undefined;
  /** The commit of upstream, if it brings anything that is newer than the seal. */
  upstream: string | undefined;
  /** The held changes to guards that were not sealed or amended in. */
  held: Change[];
}

export function selectBaselines(choice: BaselineChoice): Selection {
  const { root, contents, checkout, own, others, witnesses } = choice;
  const all = [...own, ...others, ...witnesses];
  const stored = all.map(({ made }) => made);
  const history = History.read(root, stored, [choice.upstream]);
  const listBound = (seen: History, id: string): ProtectedForm[] => {
    const positions = seen.followMoves(stored);
    return all.filter(({ made }, at) => seen.isCheckedOut(positions[at] ?? made, id));
  };
  const merged = choice.mergedWith?.flatMap((each) => listBound(History.read(each.root, stored), each.checkout));
  const bound = new Set([...listBound(history, checkout), ...(merged ?? [])]);
  const isBinding = (baseline: ProtectedForm): boolean => bound.has(baseline);

  const [seal, ...later] = own;
  const binding = later.filter(isBinding);
  const replaced = new Set(binding.flatMap(({ replaces = [] }) => replaces));
  const kept = binding.filter(({ id }) => !replaced.has(id));
  const amendment = kept.findLast(({ replaces }) => replaces);
  const isElsewhere = seal && !amendment && !choice.bindsEveryBranch && !isBinding(seal);
  const sealedAt = isElsewhere ? seal.made.commit : null;
  const fork = sealedAt && !history.hasMostOf(sealedAt) ? history.findFork(sealedAt) : undefined;
  const first = amendment ?? seal;
  const mine = [...(first && !fork ? [first] : []), ...kept.filter((baseline) => baseline !== first)];

  const operators = [...mine, ...[...others, ...witnesses].filter((each) => isOperators(each.made) && isBinding(each))];
  const inherited = selectInherited(first, operators, others).flatMap((baseline) =>
    isBinding(baseline) ? baseline : (narrowToSharedTests(baseline, history, root, contents) ?? []),
  );
  const start = fork ?? first?.made.commit;
  const isNews = choice.upstream && !(start && history.at(start).descendsFrom(choice.upstream));
  return {
    baselines: [...mine, ...inherited],
    decisions: all.flatMap((baseline) => (baseline.releases && isBinding(baseline) ? baseline.id : [])),
    fork,
    upstream: isNews ? choice.upstream : undefined,
    held: first ? listOpenHeldChanges(choice, first) : [],
  };
}

function listOpenHeldChanges({ contents, spec, held }: BaselineChoice, first: ProtectedForm): Change[] {
  const store = new BlobStore(contents);
  if (held.length === 0 || !store.find(first.files) || !store.find(first.notes)) return held;
  const rules = new GuardRules(spec, readNotes(store, first));
  const changes = held.filter(({ path }) => rules.classifyFile(path) !== undefined);
  const [sealed, texts] = [toContentMap(store.readManifest(first.files)), new Texts(store)];
  const isSealed = ({ path, before, after }: Change): boolean =>
    after !== null && texts.hasChange(sealed.get(path) ?? null, before, after);
  // A later change to the file may take back an earlier one, and then the seal has neither.
  const firstOpen = (path: string): number => changes.findIndex((each) => each.path === path && !isSealed(each));
  return changes.filter((change, at) => firstOpen(change.path) !== -1 && at >= firstOpen(change.path));
}

/** Selects the other plans' baselines that the operator has not sealed or amended anything over. */
function selectInherited(
  first: ProtectedForm | undefined,
  binding: ProtectedForm[],
  others: ProtectedForm[],
): ProtectedForm[] {
  const findNewestRank = (by: Provenance["by"][]): number =>
    Math.max(0, ...binding.filter(({ made }) => by.includes(made.by)).map(({ made }) => made.rank));
  const [amended, sealed] = [findNewestRank(["amendment"]), findNewestRank(["amendment", "operator"])];
  // A plan that came later and is parked takes nothing away from the operator's own.
  const until = first && isOperators(first.made) ? first.made.rank : Number.POSITIVE_INFINITY;
  // Anybody may seal, so only an amendment frees a checkout from a plan that is still open.
  return others.filter(({ made, inherited }) =>
    inherited?.isCompleted ? made.rank >= sealed : made.rank >= amended && made.rank <= until,
  );
}

function isOperators({ by }: Provenance): boolean {
  return by === "amendment" || by === "operator";
}

/**
 * Returns a seal from another line of history, narrowed to the tests that this line shares with it. Returns undefined
 * for any other baseline.
 */
function narrowToSharedTests(
  baseline: ProtectedForm,
  history: History,
  root: string,
  contents: string,
): ProtectedForm | undefined {
  const { made, inherited, files } = baseline;
  if (!inherited || !(made.by === "agent" || isOperators(made))) return undefined;
  const listAbsentGuards = (): string[] =>
    new BlobStore(contents)
      .readManifest(files)
      .flatMap(({ path }) => (classifyByConvention(path) && !describeFile(root, path) ? path : []));
  const except = history.listChangedSinceFork(made)?.map(toByteString) ?? listAbsentGuards();
  return { ...baseline, inherited: { ...inherited, except } };
}

declare module "../../base/workers/workers" {
  interface Tasks {
    selectBaselines: typeof selectBaselines;
  }
}
