// Watches upstream around each command of an agent's, so that what the agent puts there is not taken for reviewed.
import { resolve } from "node:path";
import { isSystemError, UserError } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import type { GitFolders } from "../../../shared/location/checkouts";
import type { HookEvent, HookEventOf } from "../../../shared/protocol/hooks";
import { followScripts } from "../../base/shell/scripts";
import { withinDeadline } from "../../base/support/deadline";
import { sha256 } from "../../base/support/digest";
import { type Intent, readIntent, UNREAD } from "../../rules/upstream/intent";
import { isEventful, observeRefs, UNREPORTED_MS, type Watch } from "../../rules/upstream/watch";
import { getCallerEnvironment } from "../../state/context/call";
import { listTrustedRefs } from "../../state/plans/trust";
import { closeWatch, listWatches, removeWatch, saveWatch } from "../../state/plans/upstream-doings";
import { DryLedger } from "../../storage/ledger/dry-ledger";
import { findFoldersWithRemotes } from "../../storage/workspace/remote-refs";
import type { Hook } from "./hook";

type ToolEvent = HookEventOf<"shell" | "edit">;

/** How long a watch stays open. A command in the foreground may wait a night for the person's permission. */
const KEPT_MS = { running: 86_400_000, detached: UNREPORTED_MS, ended: 0 };

/** Starts a watch for a tool that has been allowed to run. */
export async function beginWatch(hook: Hook, event: HookEvent): Promise<void> {
  if ((event.kind !== "shell" && event.kind !== "edit") || event.phase !== "before") return;
  const { services } = hook;
  const folders = findFoldersWithRemotes(services.workspace.root);
  const intent = folders && findIntent(hook, event, folders);
  if (!folders || !intent) return;
  const id = toWatchId(hook, event);
  // A host that gives its calls no ids may run one line twice. The first watch covers both.
  if (event.call === undefined && listWatches(services).some((watch) => watch.id === id)) return;
  const sending = [...new Set([...intent.pushes, ...intent.merges].map(({ cwd }) => cwd))];
  const watch: Watch = {
    id,
    agent: toAgent(hook),
    startedMs: Date.now(),
    intent,
    phase: event.kind === "shell" && event.background ? "detached" : "running",
    ...observeRefs(folders, await listTrustedRefs(services)),
    positions: sending.length > 0 ? await services.workers.run("readPositions", { folders: sending }) : {},
  };
  await unlessStateIsUnusable(hook, async () => saveWatch(services, watch));
}

/** Closes the watches that this event ends. One that cannot be closed stays, and counts all the same. */
export async function endWatches(hook: Hook, event: HookEvent): Promise<void> {
  const isTool = event.kind === "shell" || event.kind === "edit";
  if (isTool ? event.phase === "before" : !["prompt", "stop", "end"].includes(event.kind)) return;
  const { services } = hook;
  const folders = findFoldersWithRemotes(services.workspace.root);
  if (!folders) return;
  await unlessStateIsUnusable(hook, async () => {
    for (const watch of listWatches(services)) {
      const isOwn = isTool && watch.id === toWatchId(hook, event);
      const now = isOwn ? noteEnd(hook, event, watch, folders) : watch;
      const isAbandoned = !isTool && watch.agent === toAgent(hook) && watch.phase === "running";
      if (now.phase !== "ended" && !isAbandoned && Date.now() - now.startedMs < KEPT_MS[now.phase]) {
        if (isOwn) saveWatch(services, now);
      } else if (!isEventful(folders, now)) removeWatch(services, now.id);
      else await close(hook, now);
    }
  });
}

async function close({ services }: Hook, watch: Watch): Promise<void> {
  saveWatch(services, watch);
  if (services.ledger instanceof DryLedger) return;
  await closeWatch(services, watch);
}

/** Returns the watch of a tool whose end is reported. */
function noteEnd(hook: Hook, event: ToolEvent, watch: Watch, folders: GitFolders): Watch {
  const sends = ({ pushes, merges }: Intent): boolean => pushes.length + merges.length > 0;
  // The line may have written the script that it ran.
  const later = sends(watch.intent) ? undefined : findIntent(hook, event, folders);
  const intent = later && sends(later) ? later : watch.intent;
  const goesOn = watch.phase === "detached" || (intent.detaches && sends(intent));
  return { ...watch, intent, phase: goesOn ? "detached" : "ended" };
}

/** Returns undefined for a tool that cannot bear on upstream. */
function findIntent(hook: Hook, event: ToolEvent, { common }: GitFolders): Intent | undefined {
  if (event.kind === "edit") {
    const isGits = (path: string): boolean =>
      resolve(hook.cwd, path).startsWith(`${common}/`) || /(\.git|git\/)config$/.test(path);
    return !event.rehearsal && event.paths.some(isGits) ? { ...UNREAD, canPush: false, forges: true } : undefined;
  }
  if (event.command.length > LIMITS.shellCommandBytes) return UNREAD;
  const read = (): { intent: Intent | undefined } => ({
    intent: readIntent(followScripts(event.command, hook.cwd, getCallerEnvironment(hook.call))),
  });
  return (withinDeadline(LIMITS.shellReadingMs, read) ?? { intent: UNREAD }).intent;
}

function toAgent({ agent, host }: Hook): string {
  return agent ?? host;
}

function toWatchId(hook: Hook, event: ToolEvent): string {
  return sha256(`${toAgent(hook)} ${event.call ?? (event.kind === "shell" ? event.command : event.paths)}`).slice(
    0,
    32,
  );
}

/** The hook's own answer matters more, and the next verdict reports such trouble. */
async function unlessStateIsUnusable({ services }: Hook, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    if (!(error instanceof UserError) && !isSystemError(error)) throw error;
    services.log.warn({ error }, "upstream could not be watched");
  }
}
