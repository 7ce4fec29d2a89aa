// Runs in the files worker. Works out what the selected baselines ask of the checkout today.

import { BlobStore } from "../../storage/workspace/blob-store";
import type { Change } from "../../storage/workspace/changes";
import { toContentMap } from "../../storage/workspace/manifests";
import type { BindingBaseline, ProtectedForm, TestBaseline } from "./baseline";
import { DraftBaseline } from "./draft-baseline";
import { UpstreamTree } from "./follow-upstream";
import { Texts } from "./forms";
import { History } from "./provenance";
import { applyReleases, createDiskReader, type ReleaseScope } from "./releases";
import { GuardRules, type GuardSpec } from "./rules";
import { undoHeldChanges } from "./undo-held";

export interface BindRequest extends Pick<ReleaseScope, "binding"> {
  root: string;
  /** Where the files are, if not at `root`. */
  copy?: string | undefined;
  /** The changes that agents put into upstream. */
  held: Change[];
  contents: string;
  spec: GuardSpec;
  baselines: ProtectedForm[];
  /** The tree of upstream's newest commit in the checkout's ancestry, if that is newer than the seal. */
  upstream: ProtectedForm | undefined;
  /** Every baseline of the repository that has releases, oldest first. */
  decisions: ProtectedForm[];
  /** The ids of those whose own tests another active plan runs. */
  elsewhere: string[];
}

export interface Bound {
  baselines: BindingBaseline[];
  /** The ids of the baselines that upstream has taken over whole. */
  absorbed: string[];
}

export function bindBaselines(request: BindRequest): Bound {
  const { root, spec, upstream, decisions, elsewhere } = request;
  const store = new BlobStore(request.contents);
  const texts = new Texts(store);
  const toDraft = (baseline: ProtectedForm): DraftBaseline => new DraftBaseline(store, baseline);
  const queue = [...(upstream ? [upstream] : []), ...request.baselines];
  const history = History.read(
    root,
    [...queue, ...decisions].map(({ made }) => made),
  );
  const tree =
    upstream && new UpstreamTree(history, texts, upstream.made.commit ?? "", toDraft(upstream).files, request.held);
  const isUndone = (path: string): boolean =>
    tree?.isUndone(path) ?? request.held.some((change) => change.path === path);
  const readDisk = createDiskReader(request.copy ?? root, texts);
  const scope = { binding: request.binding, texts, history, readDisk, isUndone };
  const replaced = new Set(queue.flatMap(({ replaces = [] }) => replaces));
  const bound: Bound = { baselines: [], absorbed: [] };
  for (const baseline of queue) {
    const draft = toDraft(baseline);
    if (!draft.isReadable) {
      bound.baselines.push(draft.finish());
      continue;
    }
    const isNeeded = baseline === upstream || (tree?.rebase(draft, new GuardRules(spec, draft.notes)) ?? true);
    if (!isNeeded) {
      bound.absorbed.push(baseline.id);
      continue;
    }
    const others = decisions.filter(({ id }) => id !== baseline.id);
    for (const used of applyReleases(draft, others, scope)) {
      // A test that is released in one form must be protected in the next.
      const isKept = queue.some(({ id }) => id === used.id) || replaced.has(used.id) || elsewhere.includes(used.id);
      if (!isKept && used.releases?.tests.length) queue.push(used);
    }
    bound.baselines.push(draft.finish());
  }
  return bound;
}

/** Returns a commit's baseline without the changes that agents put into that commit. */
export function leaveOutHeld(request: { contents: string; baseline: TestBaseline; held: Change[] }): TestBaseline {
  const store = new BlobStore(request.contents);
  const files = toContentMap(store.readManifest(request.baseline.files));
  undoHeldChanges(store, files, request.held);
  return { ...request.baseline, files: store.putManifest([...files].map(([path, content]) => ({ path, content }))) };
}

declare module "../../base/workers/workers" {
  interface Tasks {
    bindBaselines: typeof bindBaselines;
    leaveOutHeld: typeof leaveOutHeld;
  }
}
