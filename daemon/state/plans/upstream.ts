// Upstream: the one remote-tracking ref whose tests are trusted, but for the changes that agents put there.

import { hasCode } from "../../../shared/errors";
import { chooseDefaultRef, toShortName } from "../../rules/upstream/choose";
import type { HeldChange } from "../../rules/upstream/held";
import type { Location } from "../../rules/upstream/locate";
import type { Doings } from "../../rules/upstream/watch";
import { UNUSABLE_LEDGER } from "../../storage/ledger/damage";
import { findFoldersWithRemotes, RemoteRefs } from "../../storage/workspace/remote-refs";
import type { Services } from "../context/services";
import type { Seal } from "./facts";
import { findTrust, readBothStates } from "./trust";
import { changeDoings, listWatches, readDoings } from "./upstream-doings";

export { recordTrust } from "./trust";

export interface Upstream {
  /** In full, such as `refs/remotes/origin/main`. */
  ref: string;
  tip: string;
  /** The newest commit of it in HEAD's ancestry. */
  fork: string | null;
  /** The changes that agents put there, fetched or not, oldest first. Their contents are in the workspace's store. */
  held: HeldChange[];
}

/** Returns the ref that the seal names, or that the person has trusted since, if it exists. */
export async function findUpstream(services: Services, seal: Pick<Seal, "upstream">): Promise<Upstream | undefined> {
  const refs = findRemoteRefs(services);
  if (!refs) return undefined;
  if (seal.upstream) return describeUpstream(services, refs, seal.upstream);
  const trust = findTrust(readBothStates(services));
  return trust?.is_trusted ? describeUpstream(services, refs, trust.ref) : undefined;
}

/** Returns the ref that would be chosen now, if none is trusted and the person has not been asked. */
export async function findUntrustedUpstream(services: Services, seal: Seal): Promise<Upstream | undefined> {
  const refs = seal.upstream ? undefined : findRemoteRefs(services);
  if (!refs || findTrust(readBothStates(services))) return undefined;
  const ref = chooseDefaultRef(refs);
  return ref ? describeUpstream(services, refs, ref) : undefined;
}

function findRemoteRefs({ target, workspace }: Services): RemoteRefs | undefined {
  const folders = target.kind === "workspace" ? findFoldersWithRemotes(workspace.root) : undefined;
  return folders && new RemoteRefs(folders.common);
}

async function describeUpstream(services: Services, refs: RemoteRefs, ref: string): Promise<Upstream | undefined> {
  const tip = refs.readTip(ref);
  if (!tip) return undefined;
  const { workspace, ledger, repository, workers } = services;
  // In this order, a command that ends meanwhile is seen twice rather than never.
  const watches = listWatches(services);
  const recorded = readDoings(repository.state());
  const stores = { shared: repository.files.contents, own: ledger.files.contents };
  const location = await workers.run("locateUpstream", {
    root: workspace.root,
    ...stores,
    ref,
    tip,
    recorded,
    watches,
  });
  if (!location) return undefined;
  if (location.settled.length > 0 || location.isDetourOver) await recordSettled(services, ref, location);
  return { ref, tip, fork: location.fork, held: location.held };
}

/** Records what has become certain, so that later arrivals are not taken for it. If that fails, the next look does. */
async function recordSettled(
  { repository }: Services,
  ref: string,
  { settled, isDetourOver }: Location,
): Promise<void> {
  const settle = (known: Doings): Doings => ({
    ...known,
    batches: [
      ...known.batches,
      ...settled.filter(({ id }) => known.merges.some((merge) => merge.id === id)).map(({ batch }) => batch),
    ],
    merges: known.merges.filter((merge) => merge.ref !== ref || !settled.some(({ id }) => id === merge.id)),
    detours: known.detours.filter((detour) => detour.ref !== ref || !isDetourOver),
  });
  await repository
    .write((writer) => changeDoings(writer, "supervisor", settle))
    .catch((error) => {
      if (!hasCode(error, ...UNUSABLE_LEDGER)) throw error;
    });
}

/** Describes what an amendment accepts about upstream: another ref, or another place that it is fetched from. */
export function describeUpstreamChanges({ repository }: Services, before: Seal, after: Seal): string[] {
  const [was, is] = [before, after].map(({ upstream }) => (upstream ? toShortName(upstream) : "none"));
  const detour = readDoings(repository.state()).detours.find(({ ref }) => ref === after.upstream);
  return [
    ...(was === is ? [] : [`upstream changed from ${was} to ${is}`]),
    ...(detour ? [`agent ${detour.agent} changed the remote of ${is}, which was ${detour.sources}`] : []),
  ];
}

/** Takes, for the operator, the place that the seal's ref is now fetched from as upstream. */
export async function acceptDetour({ repository }: Services, author: string, { upstream }: Seal): Promise<void> {
  const accept = (known: Doings): Doings => ({
    ...known,
    detours: known.detours.filter(({ ref }) => ref !== upstream),
  });
  if (upstream) await repository.write((writer) => changeDoings(writer, author, accept));
}
