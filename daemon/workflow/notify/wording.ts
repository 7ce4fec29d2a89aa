// Joins items into one notification.
import { basename } from "node:path";
import { LIMITS } from "../../../shared/limits";
import { printable } from "../../../shared/printable";
import type { Notification, NotificationItem } from "../../../shared/protocol/notify";
import { nameSome, oneLine, plural, shorten } from "../../../shared/text";
import { redact } from "../../base/process/redact";

const MAX_LINES = 5;
const MAX_PART = 150;

/** The most urgent first. */
const NOUNS: Record<NotificationItem["kind"], string> = {
  loss: "lost file",
  full_audit: "failed full audit",
  plan_review: "proposed plan",
  upstream_question: "upstream question",
  test_change: "test change",
  unaudited_work: "unaudited turn",
};
const KINDS = Object.keys(NOUNS) as NotificationItem["kind"][];

export function toNotification(workspace: string, all: NotificationItem[], secrets: string[]): Notification {
  const groups = KINDS.map((kind) => ({ kind, items: all.filter((item) => item.kind === kind) }));
  const counts = groups.flatMap(({ kind, items }) => {
    const count = items.reduce((sum, item) => sum + (item.kind === "loss" ? item.path_count : 1), 0);
    return count > 0 ? plural(count, NOUNS[kind]) : [];
  });
  const items = groups
    .flatMap((group) => group.items)
    .slice(0, LIMITS.notifiedItems)
    .map((item) => cleanItem(item, secrets));
  const lines = items.slice(0, MAX_LINES).map(describeItem);
  if (all.length > lines.length) lines.push(`And ${all.length - lines.length} more. See: plan-auditor activity`);
  return {
    title: `plan-auditor: ${counts.join(", ")} in ${toPart(basename(workspace))}`,
    text: lines.join("\n"),
    workspace,
    items,
    item_count: all.length,
  };
}

/** Redacts before it cuts, since half a secret would not be recognised. */
function cleanItem(item: NotificationItem, secrets: string[]): NotificationItem {
  const clean = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.slice(0, LIMITS.notifiedPaths).map(clean);
    return typeof value === "string" ? shorten(redact(value, secrets), LIMITS.notifiedCharacters) : value;
  };
  const fields = Object.entries(item).map(([name, value]) => [name, name === "kind" ? value : clean(value)]);
  return Object.fromEntries(fields);
}

function describeItem(item: NotificationItem): string {
  const agent = item.agent === null ? undefined : toPart(item.agent);
  if (item.kind === "loss") {
    const paths = nameSome(
      item.paths.map((path) => toPart(path, 60)),
      item.path_count,
    );
    const by = item.by === null ? "" : ` by ${toPart(item.by)}`;
    const whose = agent ? `${agent}'s` : "Your";
    return `${whose} work in ${paths} was destroyed${by}. To put it back: ${toPart(item.restore, LIMITS.notifiedCharacters)}`;
  }
  if (item.kind === "unaudited_work")
    return `The conversation of ${agent} ended before its work in ${toPart(item.changed)} was audited. Run: plan-auditor audit`;
  if (item.kind === "full_audit")
    return `The full audit of plan ${toPart(item.plan)} failed${agent ? ` after a change of ${agent}` : ""}: ${toPart(item.failed)}. See: plan-auditor status`;
  if (item.kind === "plan_review")
    return `The plan "${toPart(item.title)}"${agent ? ` of ${agent}` : ""} waits for your review. See: plan-auditor plan show ${item.id}`;
  const what = item.kind === "test_change" ? `${toPart(item.file)} was changed${agent ? ` by ${agent}` : ""}: ` : "";
  const why = item.reason === null ? "" : ` Reason: "${toPart(item.reason)}".`;
  return `${what}${toPart(item.summary).replace(/[^.?…]$/, "$&.")}${why} See: plan-auditor tests diff ${item.id}`;
}

/** Someone's text, unable to pass for a further line of ours or to turn the line round. */
function toPart(text: string, length: number = MAX_PART): string {
  return printable(oneLine(text, length));
}
