// A turn that ended on a selection is shown as the full audit found it. It reads nothing.
import type { TurnEndNews } from "../../../shared/protocol/activity";
import type { FullAuditItem } from "../../../shared/protocol/notify";

export type SelectionRecord = { at: string } & (
  | { type: "selection.confirmed"; data: { agents: string[] } }
  | { type: "selection.missed"; data: Omit<FullAuditItem, "kind"> }
  | { type: "selection.unproven"; data: { plan: string; agents: string[] } }
);

export const SELECTION_RECORDS: SelectionRecord["type"][] = [
  "selection.confirmed",
  "selection.missed",
  "selection.unproven",
];

/** `records` are oldest first. The first that names the agent after the turn's end decides. */
export function reviseEnding(ended: TurnEndNews, records: SelectionRecord[]): TurnEndNews {
  const { agent, at, ending } = ended;
  if (ending !== "passes_selection" && ending !== "passes_alone") return ended;
  const later = records.find(
    (record) => record.at >= at && ("agents" in record.data ? record.data.agents : [record.data.agent]).includes(agent),
  );
  if (later?.type === "selection.confirmed") return { ...ended, ending: "proven", reason: null };
  if (later?.type === "selection.missed")
    return {
      ...ended,
      ending: "failed_later",
      reason: `the full audit of plan ${later.data.plan} failed: ${later.data.failed}`,
    };
  if (!later || ending === "passes_alone") return ended;
  return { ...ended, ending: "unproven", reason: `the full audit of plan ${later.data.plan} did not pass` };
}
