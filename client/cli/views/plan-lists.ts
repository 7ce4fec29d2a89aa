import type { Params } from "../../../shared/protocol/methods";
import type { PlanSummary } from "../../../shared/protocol/review";
import { oneLine } from "../../../shared/text";
import { type Block, toned } from "../view";
import { fields, panel } from "./parts";

const SHORT_ID = 8;
const TITLE_LENGTH = 60;
const NONE = "-";

export type IdText = (id: string) => string;

export function planListView(plans: PlanSummary[], filters: Params<"plan.list">, idText: IdText): Block[] {
  const head = ["ID", "Phase", "State", "Action", "Project", "Elapsed", "Name"];
  const rows = plans.map((plan) => [
    idText(plan.plan_id ?? NONE),
    plan.phase ?? NONE,
    stateOf(plan),
    plan.action ?? NONE,
    plan.project ?? "(none)",
    plan.created_at ? elapsed(plan.created_at) : NONE,
    `${nameOf(plan) === plan.action ? "" : `${nameOf(plan)}: `}${oneLine(plan.title, TITLE_LENGTH)}`,
  ]);
  const count = (...states: string[]): number => plans.filter((plan) => states.includes(stateOf(plan))).length;
  const { namespace, phase, state, project, action, pattern, task, queue } = filters;
  const active = { Namespace: namespace, Phase: phase, State: state, Project: project, Action: action };
  const summary = {
    Total: plans.length,
    Processing: count("processing"),
    Completed: count("complete", "applied", "completed"),
    Errored: count("errored"),
  };
  return [
    ...(rows.length > 0 ? ["Plans", { head, rows, keepsFirstColumn: true, foldsLastColumn: true }] : ["No plans."]),
    ...panel("Filters", fields({ ...active, Regex: pattern, Task: task, Queue: queue })),
    ...panel("Summary", fields(summary)),
    "",
    toned("good", `✓ OK ${plans.length} plan(s) listed`),
  ];
}

export function activePlansView(plans: PlanSummary[], idText: IdText): Block[] {
  if (plans.length === 0)
    return ["No active plans. Make one with plan-auditor init, plan new NAME or plan use ACTION."];
  const rows = plans.map((plan) => [
    idText(plan.plan_id ?? NONE),
    nameOf(plan),
    plan.phase ?? NONE,
    stateOf(plan),
    plan.automation_profile ?? NONE,
    String(plan.invariant_count ?? 0),
    plan.is_terminal ? "yes" : "no",
  ]);
  const head = ["ID", "Name", "Phase", "State", "Profile", "Invariants", "Terminal"];
  return ["Active plans", { head, rows, keepsFirstColumn: true }];
}

/** The first 8 characters of a ULID are its second, so an id is shown longer where that is needed to tell it apart. */
export function shortIds(plans: PlanSummary[]): IdText {
  const ids = [...new Set(plans.flatMap((plan) => plan.plan_id ?? []))].sort();
  const lengths = new Map(
    ids.map((id, at) => [id, Math.max(SHORT_ID, lengthToDiffer(id, ids[at - 1]), lengthToDiffer(id, ids[at + 1]))]),
  );
  return (id) => id.slice(0, lengths.get(id));
}

function lengthToDiffer(id: string, other: string = ""): number {
  return [...id].findIndex((char, at) => char !== other[at]) + 1;
}

function stateOf({ state, status, contract_state }: PlanSummary): string {
  return state ?? status ?? contract_state ?? NONE;
}

/** A run is known by its namespace, and a submitted plan by its task. */
function nameOf({ namespace, status, task_id, name }: PlanSummary): string {
  const group = namespace ?? (status ? task_id : "");
  return name.includes("/") ? name : [group, name].filter(Boolean).join("/") || task_id;
}

function elapsed(since: string): string {
  const seconds = Math.max(0, Math.floor((Date.now() - Date.parse(since)) / 1000));
  const parts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  return parts.map((part) => String(part).padStart(2, "0")).join(":");
}
