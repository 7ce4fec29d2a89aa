import { isDeepStrictEqual } from "node:util";
import type { NotifySeal } from "../../../shared/protocol/notify";
import { readSettings } from "../../rules/contract/settings";
import { type Call, getCallerEnvironment } from "../../state/context/call";
import { NOTIFY_FACT, NOTIFY_FAILURE_FACT, type SealedCommand } from "../../state/context/outbox";
import { pinScripts } from "../../state/context/pin-scripts";
import type { Services } from "../../state/context/services";
import { findWorktree, type SealKind } from "./command-seal";
import { SEAL_AGAIN } from "./scripts";

export const NOTIFY_SEAL: SealKind<SealedCommand, NotifySeal> = {
  setting: "notify",
  fact: NOTIFY_FACT,
  sealAgain: SEAL_AGAIN,
  draft: draftSeal,
  isSame: (draft, sealed) => isDeepStrictEqual([draft.command, draft.scripts], [sealed.command, sealed.scripts]),
  store: storeSeal,
};

/** `notify seal`: takes the setting as it is, wherever it came from. */
export async function sealNotify(call: Call): Promise<NotifySeal> {
  return storeSeal(call.services, draftSeal(call));
}

function draftSeal(call: Call): SealedCommand | undefined {
  const { root } = call.services.workspace;
  const command = readSettings(root).values.notify;
  if (command === undefined) return undefined;
  return {
    command,
    scripts: pinScripts(command, root, getCallerEnvironment(call)),
    worktree: findWorktree(call.services),
  };
}

async function storeSeal({ repository }: Services, data: SealedCommand | undefined): Promise<NotifySeal> {
  const clears = [NOTIFY_FACT, NOTIFY_FAILURE_FACT];
  const entry = data ? { type: "notify.sealed", data, sets: NOTIFY_FACT } : { type: "notify.removed", data: {} };
  await repository.append({ ...entry, actor: "operator", clears });
  return {
    command: data?.command ?? null,
    scripts: data?.scripts.flatMap(({ path, sha256 }) => (sha256 ? path : [])) ?? [],
  };
}
