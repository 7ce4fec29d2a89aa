// The operator's seal on the setup command, and on the manifests that it may install from.
import { relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { findCheckoutTop } from "../../../shared/location/checkouts";
import type { Warned } from "../../../shared/protocol/results";
import type { SetupSeal } from "../../../shared/protocol/setup";
import { SEAL_SETUP } from "../../proof/setup/advice";
import { readSettings } from "../../rules/contract/settings";
import { splitCommand } from "../../rules/contract/split-command";
import { chooseDefaultRef, resolveTrustedBranch } from "../../rules/upstream/choose";
import { type Call, getCallerEnvironment } from "../../state/context/call";
import { pinScripts } from "../../state/context/pin-scripts";
import type { Services } from "../../state/context/services";
import { SETUP_SEAL_FACT, type SealedSetup } from "../../state/context/setup-facts";
import { listChanges } from "../../state/journal/read";
import { toByteString } from "../../storage/workspace/names";
import { findFoldersWithRemotes, RemoteRefs } from "../../storage/workspace/remote-refs";
import { findWorktree, type SealKind, type SealOccasion, withCommandSealed } from "../notify/command-seal";
import { NOTIFY_SEAL } from "../notify/seal";

const SETUP_SEAL: SealKind<SealedSetup, SetupSeal> = {
  setting: "setup",
  fact: SETUP_SEAL_FACT,
  sealAgain: SEAL_SETUP,
  draft: draftSeal,
  // An amendment in a worktree is about that work, and must not pass its manifests on to every other.
  isSame: (draft, sealed, occasion) =>
    occasion === "amend" && draft.worktree === null
      ? isDeepStrictEqual(draft, sealed)
      : isDeepStrictEqual(draft.command, sealed.command),
  store: (services, data) => storeSeal(services, data && withoutAgentsEdits(services, data)),
};

/** Seals the notify and setup commands along with a plan. */
export async function withSettingsSealed<Result extends Warned>(
  call: Call,
  result: Result,
  occasion: SealOccasion,
): Promise<Result> {
  return withCommandSealed(call, SETUP_SEAL, await withCommandSealed(call, NOTIFY_SEAL, result, occasion), occasion);
}

/** `worktrees setup --seal`: takes the setting and the manifests as they are, wherever they came from. */
export async function sealSetup(call: Call): Promise<SetupSeal> {
  return storeSeal(call.services, await draftSeal(call));
}

async function draftSeal(call: Call): Promise<SealedSetup | undefined> {
  const { services } = call;
  const { root } = services.workspace;
  const { setup: command, trusted_branch } = readSettings(root).values;
  if (command === undefined) return undefined;
  const argv = typeof command === "string" ? (splitCommand(command) ?? []).map(({ text }) => text) : command;
  const env = getCallerEnvironment(call);
  const folders = findFoldersWithRemotes(root);
  const refs = folders && new RemoteRefs(folders.common);
  const upstream =
    trusted_branch === undefined ? refs && chooseDefaultRef(refs) : resolveTrustedBranch(refs, trusted_branch);
  return {
    command,
    argv,
    scripts: pinScripts(argv, root, env),
    worktree: findWorktree(services),
    upstream: upstream ?? null,
    ...(await services.workers.run("captureManifests", { root, argv, env })),
  };
}

/** Leaves out the uncommitted manifests that an agent has changed, which the operator was not asked about. */
function withoutAgentsEdits(services: Services, sealed: SealedSetup): SealedSetup {
  const { root } = services.workspace;
  const prefix = `/${toByteString(relative(findCheckoutTop(root) ?? root, root))}`;
  const isOwn = ([path]: [string, string]): boolean =>
    listChanges(services, { paths: [relative(prefix, `/${path}`)] }).length === 0;
  return { ...sealed, uncommitted: Object.fromEntries(Object.entries(sealed.uncommitted).filter(isOwn)) };
}

async function storeSeal({ repository }: Services, data: SealedSetup | undefined): Promise<SetupSeal> {
  const entry = data ? { type: "setup.sealed", data, sets: SETUP_SEAL_FACT } : { type: "setup.removed", data: {} };
  await repository.append({ ...entry, actor: "operator", clears: [SETUP_SEAL_FACT] });
  return { command: data?.command ?? null };
}
