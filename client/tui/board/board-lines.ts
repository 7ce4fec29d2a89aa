import { describeTrouble, labelPlace, prefixPlace } from "../../../shared/describe-place";
import type { BriefIssue } from "../../../shared/protocol/issues";
import type { Attention } from "../../../shared/protocol/operator";
import type { AgentInfo } from "../../../shared/protocol/results";
import type { PlanSummary } from "../../../shared/protocol/review";
import type { ListedTestChange } from "../../../shared/protocol/tests";
import type { Placed, Reason } from "../../../shared/schemas/doctor";
import { nameSome, oneLine } from "../../../shared/text";
import { describeLostFiles } from "../../wording/activity";
import { AGENT_LABELS, listHoldings } from "../../wording/agents";
import { describeIssue } from "../../wording/issues";
import { toPlanLabel } from "../../wording/plans";
import { describeFlaky, describePlace } from "../../wording/tests";
import { NO_ISSUES, renderIssueCounts } from "../issues/backlog-lines";
import { heading } from "../pager";
import {
  sortByUrgency,
  toOpenQuestionsSpan,
  toReviewStatusSpan,
  toRunPhaseSpan,
  toRunStatusSpan,
} from "../plans/plan-rows";
import { renderHeadline } from "../tests/change-lines";
import { bold, dim, joinWithDots, type Line, type Span, toSpan } from "../text/line";
import { table } from "../text/table";
import { clip, hang, wrap } from "../text/wrap";

/** Every bound solution is a plan, so there may be thousands. */
const SHOWN_PLANS = 100;

export function renderBoard(attention: Attention, plans: PlanSummary[], issues: BriefIssue[], width: number): Line[] {
  const { reasons, reason_count } = attention.verdict;
  const section = (title: string, lines: Line[], empty: string): Line[] => [
    ...heading(title),
    ...(lines.length > 0 ? lines : wrap([dim(empty)], width)),
  ];
  const agents = attention.agents.flatMap((agent) => renderAgent(agent, width));
  const flaky = attention.flaky.flatMap((test) => hang("• ", describeFlaky(test), width));
  const why = reasons.flatMap((reason) =>
    // The problems of `guards_changed` are a replay's whole output, so they are left to the plan's page.
    renderReason(reason.code === "guards_changed" ? { ...reason, problems: [] } : reason, width),
  );
  if (reason_count > reasons.length) why.push([dim(`and ${reason_count - reasons.length} more`)]);
  const planLines = table(sortByUrgency(plans).slice(0, SHOWN_PLANS).map(renderPlanRow), width).flat();
  if (plans.length > SHOWN_PLANS) planLines.push([dim(`and ${plans.length - SHOWN_PLANS} more`)]);
  return [
    ...section("Needs you", renderAttention(attention, width), "Nothing."),
    ...(why.length > 0 ? [...heading(`Why ${attention.verdict.outcome}`), ...why] : []),
    ...(flaky.length > 0 ? [...heading("Flaky tests"), ...flaky] : []),
    ...section("Agents", agents, "No agents are registered."),
    ...section("Backlog", issues.length > 0 ? wrap(renderIssueCounts(issues), width) : [], NO_ISSUES),
    ...section("Plans", planLines, "No plans yet."),
  ].slice(1);
}

export function renderReason({ message, problems, hint }: Omit<Reason, "since">, width: number): Line[] {
  return [
    ...hang("• ", message, width),
    ...problems.flatMap((problem) => hang("    ", problem, width)),
    ...(hint ? hang("  ", [dim(hint)], width) : []),
  ];
}

function renderAttention(attention: Attention, width: number): Line[] {
  const { plans, runs, issues, blocked, breaches, test_changes, lost_files, paused_until } = attention;
  const where = ({ worktree }: Placed): Span => dim(worktree ? labelPlace(worktree) : "");
  const item = (label: string, tone: Span["tone"], content: Line | string): Line[] =>
    hang({ text: label.padEnd(9), tone }, content, width);
  return [
    lost_files > 0 ? item("lost", "bad", `${describeLostFiles(lost_files)}: press A`) : [],
    ...(attention.troubled_worktrees ?? []).map((trouble) =>
      clip(item("worktree", "bad", prefixPlace(trouble, describeTrouble(trouble))), 2),
    ),
    ...plans.map(({ title, revision, unanswered_required, worktree }) =>
      item(
        "decide",
        "warn",
        joinWithDots(
          { text: title },
          dim(`revision ${revision}`),
          toOpenQuestionsSpan(unanswered_required),
          where({ worktree }),
        ),
      ),
    ),
    ...runs.map((run) =>
      item(
        "run",
        toRunStatusSpan(run).tone,
        joinWithDots({ text: run.title }, toRunStatusSpan(run), dim(run.summary), where(run)),
      ),
    ),
    ...issues.map((issue) => {
      const stateSpan = toSpan(describeIssue(issue));
      return item(
        "issue",
        stateSpan.tone,
        joinWithDots({ text: oneLine(issue.title, width) }, stateSpan, dim(issue.id)),
      );
    }),
    ...blocked.map(({ agent, plan, reason, worktree }) =>
      item("blocked", "bad", prefixPlace({ worktree }, `${agent ?? "An agent"} on ${plan}: ${reason}`)),
    ),
    ...breaches.map(({ accessor_agent, path, owner_agent, worktree }) =>
      item(
        "breach",
        "bad",
        prefixPlace({ worktree }, `${accessor_agent} changed ${path} while ${owner_agent} held it`),
      ),
    ),
    ...test_changes.map((change) => clip(item("test", "warn", [...renderHeadline(change), ...renderWhere(change)]), 2)),
    paused_until ? item("paused", "warn", `The hooks allow everything until ${paused_until}`) : [],
  ].flat();
}

function renderWhere(change: ListedTestChange): Line {
  const place = describePlace(change);
  return place ? [dim(` · ${place}`)] : [];
}

function renderAgent(agent: AgentInfo, width: number): Line[] {
  const { agent_id, state, current_action } = agent;
  const files = (label: string, paths: string[]): Line[] =>
    paths.length > 0 ? hang(dim(`  ${label} `), nameSome(paths), width) : [];
  return [
    ...wrap(joinWithDots(bold(agent_id), toSpan(AGENT_LABELS[state]), { text: current_action }), width),
    ...listHoldings(agent).flatMap(({ where, owned_files, waiting_for }) => [
      ...(where === undefined ? [] : hang(dim("  in "), where, width)),
      ...files("holds", owned_files),
      ...files("waits for", waiting_for),
    ]),
  ];
}

function renderPlanRow(plan: PlanSummary): Line[] {
  if (plan.phase) return [[toRunPhaseSpan(plan)], [{ text: plan.title }], [dim(plan.name)]];
  const status = plan.status ? toReviewStatusSpan(plan.status) : { text: plan.contract_state ?? "" };
  return [[status], [{ text: plan.title }], [dim(plan.status ? toPlanLabel(plan) : (plan.contract ?? plan.name))]];
}
