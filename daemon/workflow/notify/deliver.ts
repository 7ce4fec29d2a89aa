import { existsSync } from "node:fs";
import { messageOf } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import type { Notification, NotificationItem } from "../../../shared/protocol/notify";
import { oneLine } from "../../../shared/text";
import { isWorthHiding, redact, secretsIn } from "../../base/process/redact";
import { readProjectSecrets } from "../../proof/checks/project-secrets";
import { buildNotifierEnvironment, findDesktopProgram } from "../../state/context/notifier-environment";
import {
  type News,
  NOTIFY_FACT,
  NOTIFY_FAILURE_FACT,
  type OutboxEntry,
  type SealedCommand,
} from "../../state/context/outbox";
import type { Services } from "../../state/context/services";
import type { Review } from "../../state/plans/review-record";
import type { StoredTestChange } from "../../state/plans/test-changes";
import type { LedgerState } from "../../storage/ledger/state";
import { toDesktopArguments } from "./desktop";
import { runBriefly } from "./run-briefly";
import { copyScripts, toArgv, toSealedRoot } from "./scripts";
import { toNotification } from "./wording";

const MAX_FOLDERS = 50_000;

/** Tells the person of these entries in one notification, on the desktop and through the sealed command. */
export async function deliverNews(services: Services, entries: OutboxEntry[]): Promise<void> {
  const { ledger, repository, workspace } = services;
  const state = ledger.state();
  const listItems = (some: OutboxEntry[]): NotificationItem[] => some.flatMap(({ news }) => toItem(news, state) ?? []);
  const [items, forDesktop] = [listItems(entries), listItems(entries.filter(({ isForDesktop }) => isForDesktop))];
  if (items.length === 0) return;
  const secrets = gatherSecrets(services, items);
  const sealed = repository.state().get(NOTIFY_FACT)?.data;
  await Promise.all([
    forDesktop.length > 0 && showOnDesktop(services, toNotification(workspace.root, forDesktop, secrets)),
    sealed && runSealed(services, sealed, toNotification(workspace.root, items, secrets), secrets),
  ]);
}

/** Returns undefined for what no longer waits for the person. */
function toItem(news: News, state: LedgerState): NotificationItem | undefined {
  if (news.kind === "unaudited_work" || news.kind === "full_audit") return news;
  if (news.kind === "loss") {
    const { agent, by, paths, path_count, restore } = news.loss;
    return { kind: "loss", agent, by, paths, path_count, restore };
  }
  if (news.kind === "plan_review") {
    const review = state.get<Review>(news.fact)?.data;
    if (review?.status !== "proposed") return undefined;
    const { plan_id: id, title, revision, owner } = review;
    return { kind: "plan_review", id, title, revision, agent: owner.agent };
  }
  const change = state.get<StoredTestChange>(news.fact)?.data;
  if (change?.status !== "open") return undefined;
  const { id, file, summary, agent, reason, workspace } = change;
  const kind = change.kind === "upstream" ? "upstream_question" : "test_change";
  return { kind, id, file, summary, agent, reason, workspace };
}

function gatherSecrets({ workspace, ledger }: Services, items: NotificationItem[]): string[] {
  const roots = new Set([workspace.root, ...items.flatMap((item) => ("workspace" in item ? item.workspace : []))]);
  return [
    ...secretsIn(process.env),
    ...[...roots].flatMap((root) => readProjectSecrets({ root, maxFolders: MAX_FOLDERS })),
    ...[ledger.key()?.bytes.toString() ?? ""].filter(isWorthHiding),
  ];
}

async function showOnDesktop(services: Services, notification: Notification): Promise<void> {
  const env = buildNotifierEnvironment(process.env, [services.workspace.root]);
  const program = findDesktopProgram(env);
  if (!program) return;
  const argv = [program, ...toDesktopArguments(notification, process.platform)];
  await runBriefly(services.workspace, { argv, env, input: "" }).catch((error) => {
    if (existsSync(services.ledger.files.ledger))
      services.log.warn({ program, problem: messageOf(error) }, "the desktop notification failed");
  });
}

/** Runs the command. A failure is a fact until the command next succeeds, so that `doctor` can show it. */
async function runSealed(
  services: Services,
  sealed: SealedCommand,
  notification: Notification,
  secrets: string[],
): Promise<void> {
  const { workspace, repository, ledger, log } = services;
  const root = toSealedRoot(services, sealed);
  const problem = await runBriefly(workspace, {
    argv: toArgv(sealed.command),
    env: buildNotifierEnvironment(process.env, [workspace.root, root]),
    input: `${JSON.stringify(notification)}\n`,
    prepare: (folder) => copyScripts(sealed.scripts, root, folder),
  }).catch((error) => oneLine(redact(messageOf(error), secrets), LIMITS.notifiedCharacters));
  if (!existsSync(ledger.files.ledger)) return;
  const actor = "supervisor";
  if (problem !== undefined) {
    log.warn({ problem }, "the notify command failed");
    await repository.append({ type: "notify.failed", actor, data: { problem }, sets: NOTIFY_FAILURE_FACT });
  } else if (repository.state().get(NOTIFY_FAILURE_FACT)) {
    await repository.append({ type: "notify.recovered", actor, data: {}, clears: [NOTIFY_FAILURE_FACT] });
  }
}
