// A watch is upstream as it was when an agent's command began. Comparing it with now shows what the command did there.
import { existsSync } from "node:fs";
import { findGitFolders, type GitFolders } from "../../../shared/location/checkouts";
import { BlobStore } from "../../storage/workspace/blob-store";
import { resolveCommit } from "../../storage/workspace/git";
import { REMOTE_REFS, RemoteRefs } from "../../storage/workspace/remote-refs";
import { chooseDefaultRef, USUAL_BRANCHES, USUAL_REMOTES } from "./choose";
import { type Batch, isAncestor, type Range, storeBatch, storeChanges } from "./held";
import type { Intent, Merge, Push } from "./intent";
import type { PendingMerge } from "./merges";
import { chainMoves, isAgentsMove, isPush, type Move, markReflog, readReflog } from "./moves";
import { aimPush, type Checkout, listMerged, listValues, type Position, toSentRange } from "./sent";
import { listConfirmed, listFetched, Remotes, readConfigText, type Source } from "./source";

/** How long a command whose end is never reported answers for what happens. */
export const UNREPORTED_MS = 3_600_000;

export interface Watch {
  id: string;
  agent: string;
  startedMs: number;
  intent: Intent;
  /** `ended`: it ran in the foreground, and its end was reported. `detached`: it may be running still. */
  phase: "running" | "detached" | "ended";
  refs: { ref: string; tip: string | null; reflogMark: string }[];
  defaultRef: string | undefined;
  config: string;
  /** By the folders in which it pushes or merges. */
  positions: Record<string, Position>;
}

/** An agent has deleted the ref, or changed where it is fetched from. It is stored. */
export interface Detour {
  ref: string;
  agent: string;
  /** Where the ref was before, and what it was fetched from. */
  since: string;
  sources: string;
}

/** What agents have done to upstream. It is stored. */
export interface Doings {
  batches: (Batch & { ref: string })[];
  merges: PendingMerge[];
  detours: Detour[];
  /** The refs, and the remotes as prefixes, that have become the default through an agent's command. */
  steered: string[];
}

export interface WatchRequest {
  root: string;
  /** The blob store of the repository's ledger. */
  contents: string;
  watch: Watch;
  detours: Detour[];
}

/** One watched ref, and what the command's time has shown of it. */
interface Scene extends Omit<WatchRequest, "contents"> {
  store: BlobStore;
  folders: GitFolders;
  ref: string;
  start: string | null;
  moves: Move[];
  /** As they were when the command began. */
  remotes: Remotes;
  sources: Source[];
  confirmed: string[];
}

/** Reads what a watch needs, from files alone. Where no ref is the default yet, a first push may make one. */
export function observeRefs(folders: GitFolders, trusted: string[]): Pick<Watch, "refs" | "defaultRef" | "config"> {
  const refs = new RemoteRefs(folders.common);
  const defaultRef = chooseDefaultRef(refs);
  const usual = defaultRef ? [defaultRef] : USUAL_BRANCHES.map((branch) => `${REMOTE_REFS}origin/${branch}`);
  return {
    refs: [...new Set([...trusted, ...usual])].map((ref) => ({
      ref,
      tip: refs.readTip(ref),
      reflogMark: markReflog(folders.common, ref),
    })),
    defaultRef,
    config: readConfigText(folders),
  };
}

/** Whether there is anything to judge. For most commands there is not, and files alone show that. */
export function isEventful(folders: GitFolders, { intent, refs, defaultRef, config }: Watch): boolean {
  if (intent.pushes.length + intent.merges.length > 0) return true;
  const now = observeRefs(
    folders,
    refs.map(({ ref }) => ref),
  );
  return JSON.stringify(now) !== JSON.stringify({ refs, defaultRef, config });
}

/** Returns what the command has done to upstream so far, and stores the contents. Runs in the files worker. */
export function judgeWatch({ root, contents, watch, detours }: WatchRequest): Doings {
  const doings: Doings = { batches: [], merges: [], detours: [], steered: [] };
  const folders = findGitFolders(root);
  if (!folders || !isEventful(folders, watch)) return doings;
  const [store, remotes, config] = [new BlobStore(contents), new Remotes(root, watch.config), readConfigText(folders)];
  const remotesNow = config === watch.config ? remotes : new Remotes(root, config);
  const { agent } = watch;
  for (const { ref, tip, reflogMark } of watch.refs) {
    const entries = readReflog(folders.common, ref, reflogMark, watch.startedMs);
    const toCommit = (id: string | null): string | null => (id === null || id === tip ? id : resolveCommit(root, id));
    const end = toCommit(new RemoteRefs(folders.common).readTip(ref));
    const start = (tip && resolveCommit(root, tip)) ?? detours.find((detour) => detour.ref === ref)?.since ?? null;
    const moves = chainMoves(
      start,
      entries.map((entry) => ({ ...entry, from: toCommit(entry.from), to: toCommit(entry.to) })),
      end,
    );
    const sources = [remotes, remotesNow].map((each) => each.listSources(ref)).find(({ length }) => length > 0) ?? [];
    const confirmed = listConfirmed(root, folders, sources);
    const scene = { root, store, folders, watch, detours, ref, start, moves, remotes, sources, confirmed };
    const { ranges, merges } = traceCommand(scene);
    const changes = ranges.flatMap((range) => storeChanges(store, range, agent));
    if (changes.length > 0) doings.batches.push({ ref, ...storeBatch(store, changes) });
    doings.merges.push(...merges);
    const before = remotes.describeSources(ref);
    if (tip && (!end || before !== remotesNow.describeSources(ref)))
      doings.detours.push({ ref, agent, since: tip, sources: before });
  }
  const chosen = chooseDefaultRef(new RemoteRefs(folders.common));
  const added = USUAL_REMOTES.filter(
    (name) => remotesNow.listNames().includes(name) && !remotes.listNames().includes(name),
  );
  doings.steered.push(...added.map((name) => `${REMOTE_REFS}${name}/`));
  if (chosen && watch.defaultRef && chosen !== watch.defaultRef) doings.steered.push(chosen);
  return doings;
}

function traceCommand(scene: Scene): { ranges: Range[]; merges: PendingMerge[] } {
  const { pushes, merges } = scene.watch.intent;
  const traces = [
    ...pushes.map((push) => tracePush(scene, push)),
    ...merges.map((merge) => traceRequest(scene, merge)),
  ];
  return {
    ranges: [
      ...listOwnMoves(
        scene,
        traces.some(({ isAimed }) => isAimed),
      ),
      ...traces.flatMap(({ ranges }) => ranges ?? []),
    ],
    merges: traces.flatMap(({ pending }, index) => {
      const { ref, start, watch } = scene;
      return pending && start ? { id: `${watch.id}-${index}`, ref, agent: watch.agent, since: start, ...pending } : [];
    }),
  };
}

interface Trace {
  /** Whether its words send something to upstream's branch. */
  isAimed?: boolean;
  ranges?: Range[];
  pending?: Pick<PendingMerge, "number" | "is_deferred" | "guesses">;
}

/** Returns the moves in the reflog that were the command's. */
function listOwnMoves({ root, folders, watch, moves, remotes, confirmed }: Scene, isAimed: boolean): Range[] {
  const { intent, phase, startedMs } = watch;
  const addresses = remotes.listNames().map((name) => remotes.toAddress(name));
  const foreign = listFetched(root, folders)
    .filter(({ address }) => !addresses.includes(address))
    .map(({ commit }) => commit);
  // Any program may push. But a command that never ends, such as a server, would then own every push of the person's.
  const ownsPushes = isAimed || (phase === "ended" && intent.canPush);
  return moves.flatMap((move) => {
    const { from, to, atMs = startedMs } = move;
    const isTooLate = phase !== "ended" && atMs > startedMs + UNREPORTED_MS && Date.now() >= atMs;
    if (!to || isTooLate || !isAgentsMove(move, { ...intent, ownsPushes, confirmed, foreign })) return [];
    // A fetch by URL brings teammates' commits without moving the ref.
    const isBetween = (commit: string): boolean =>
      commit !== to && isAncestor(root, from ?? commit, commit) && isAncestor(root, commit, to);
    return { folder: root, from: (isPush(move) && confirmed.find(isBetween)) || from, to };
  });
}

function tracePush(scene: Scene, written: Push): Trace {
  const { root, folders, watch, ref, remotes, sources, moves } = scene;
  const { intent } = watch;
  const isGone = !existsSync(written.cwd);
  // The folder was a worktree that the line has removed, or its name could not be told.
  const push = isGone ? { ...written, cwd: root } : written;
  const checkout = { ...toCheckout(watch, written), cwd: push.cwd };
  if (isGone && intent.clones) {
    // It was a clone that the line has removed, so only what arrives next can tell.
    const mayHit =
      push.refspecs.length === 0 ||
      sources.some(({ branch }) => push.refspecs.some((refspec) => refspec.endsWith(branch)));
    return mayHit && watch.phase === "ended"
      ? { pending: { number: undefined, is_deferred: false, guesses: null } }
      : {};
  }
  const { remote, revisions } = aimPush(push, checkout, intent, sources);
  if (revisions.length === 0) return {};
  const isHere = findGitFolders(push.cwd)?.common === folders.common;
  const isLogged = markReflog(folders.common, ref) !== "" || moves.length === 0;
  const isTracked =
    isHere && remotes.listSources(ref, [remote]).length > 0 && !existsSync(`${folders.common}/${ref}.lock`);
  // Git moves the ref when such a push succeeds. So the reflog has it, and one that was refused holds nothing.
  if (isTracked && isLogged && !intent.redirects && !intent.forges) return { isAimed: true };
  const commits = revisions.flatMap((revision) => listValues(revision, checkout, push.isCovered));
  return {
    isAimed: true,
    ranges: commits.flatMap((commit) => toSentRange(root, push.cwd, commit, listTips(scene), push.isForced)),
  };
}

function traceRequest(scene: Scene, merge: Merge): Trace {
  const { root, store, watch } = scene;
  const cwd = existsSync(merge.cwd) && findGitFolders(merge.cwd) ? merge.cwd : root;
  // A request of another project's shares no history with upstream.
  if (!scene.start || !resolveCommit(cwd, scene.start)) return {};
  const { commits, isGuess } = listMerged({ ...merge, cwd }, toCheckout(watch, { ...merge, cwd }));
  const ranges = commits
    .flatMap((commit) => toSentRange(root, cwd, commit, listTips(scene), false))
    .filter(({ from }) => from);
  if (!isGuess && commits.length > 0) return { ranges };
  const guesses = ranges.map((range) => storeChanges(store, range, watch.agent)).filter(({ length }) => length > 0);
  const number = merge.hasOwnMessage || !/^\d+$/.test(merge.request ?? "") ? undefined : merge.request;
  const batches = guesses.map((changes) => storeBatch(store, changes));
  return { pending: { number, is_deferred: merge.isDeferred, guesses: batches } };
}

function toCheckout({ positions, startedMs }: Watch, { cwd }: Push | Merge): Checkout {
  return { cwd, before: positions[cwd], startedMs };
}

function listTips({ start, moves, confirmed }: Scene): string[] {
  return [...new Set([start, ...moves.map(({ to }) => to), ...confirmed].flatMap((commit) => commit ?? []))];
}

declare module "../../base/workers/workers" {
  interface Tasks {
    judgeWatch: typeof judgeWatch;
  }
}
