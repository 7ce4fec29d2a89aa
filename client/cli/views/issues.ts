import type * as I from "../../../shared/protocol/issues";
import { nameSome, plural } from "../../../shared/text";
import { type Block, indented, type Tone, tableOr, toned } from "../view";
import { quoted } from "./parts";
import { checksView } from "./review";

const TONE_BY_OUTCOME: Record<I.IssueOutcome["outcome"], Tone> = {
  applied: "good",
  failed: "bad",
  waiting: "warn",
  held: "dim",
  blocked: "warn",
};

export function issuesView(issues: (I.Issue | I.BriefIssue)[]): Block[] {
  const rows = issues.map(({ id, status, priority, title, tags }) => [
    id,
    status,
    String(priority),
    title,
    tags.join(", "),
  ]);
  return [
    tableOr(
      'No issues. Add one: plan-auditor issue create --title "..."',
      ["ID", "STATUS", "PRIORITY", "TITLE", "TAGS"],
      rows,
    ),
  ];
}

export function issueView({ issue, summaries }: I.IssueDetail): Block[] {
  const { id, title, status, priority, tags, source_url, context, feedback, plan_id } = issue;
  const said = feedback.flatMap(({ type, content }) =>
    typeof content === "string"
      ? [`${type}:`, ...indented(quoted(content))]
      : [
          `${type} of ${content.solution_id}, task ${content.task_id} (${content.error_type}):`,
          ...indented(quoted(content.message)),
        ],
  );
  return [
    `${id}: ${title}`,
    [
      status,
      `priority ${priority}`,
      ...tags,
      ...(source_url ? [source_url] : []),
      ...(plan_id ? [`plan ${plan_id}`] : []),
    ].join(", "),
    ...quoted(context),
    ...(said.length > 0 ? ["", "Feedback", ...indented(said)] : []),
    "",
    ...solutionsView(summaries),
  ];
}

export function solutionsView(solutions: I.SolutionSummary[]): string[] {
  if (solutions.length === 0) return ["No solutions. Plan some: plan-auditor issue plan"];
  return solutions.flatMap(({ solution_id, task_count, is_bound, has_failed, description, files_touched, steps }) => [
    `${solution_id} (${[plural(task_count, "task"), ...(is_bound ? ["bound"] : []), ...(has_failed ? ["has failed"] : [])].join(", ")}) - ${description}`,
    ...indented([
      ...(files_touched.length > 0 ? [`files: ${files_touched.join(", ")}`] : []),
      ...steps.flatMap(({ id, title, commands, unproven }) => [
        `${id}: ${title}`,
        ...indented([
          ...commands.map((command) => `$ ${command}`),
          ...unproven.map((criterion) => `unproven: ${criterion}`),
        ]),
      ]),
    ]),
  ]);
}

export function briefSolutionsView(solutions: I.SolutionSummary[]): Block[] {
  const rows = solutions.map((each) => [
    each.issue_id,
    each.solution_id,
    each.is_bound ? "yes" : "",
    String(each.task_count),
    nameSome(each.files_touched),
  ]);
  return [tableOr("No solutions.", ["ISSUE", "SOLUTION", "BOUND", "TASKS", "FILES"], rows)];
}

export function queueView({ solutions, conflicts, execution_groups }: I.Queue): Block[] {
  if (solutions.length === 0) return ["The queue is empty. Bind solutions first: plan-auditor issue plan"];
  const issueOf = new Map(solutions.map(({ item_id, issue_id }) => [item_id, issue_id]));
  const names = (items: string[]): string[] => items.map((item) => issueOf.get(item) ?? item);
  const rows = solutions.map((item) => [
    item.item_id,
    item.issue_id,
    item.status,
    item.execution_group,
    nameSome(names(item.depends_on)),
    nameSome(item.files_touched),
  ]);
  return [
    { head: ["ITEM", "ISSUE", "STATUS", "GROUP", "AFTER", "FILES"], rows },
    "",
    ...execution_groups.map(
      ({ id, type, solutions: items }) =>
        `${id}: ${names(items).join(", ")}${type === "parallel" ? " can run together" : ""}`,
    ),
    ...conflicts.map(({ file, issues }) => toned("warn", `Conflict in ${file}: ${issues.join(", then ")}`)),
    "Next: plan-auditor issue run --jobs 3",
  ];
}

export function proposalView({ issue_id, title, checks }: I.Proposal): string[] {
  return [
    `${issue_id}: ${title}`,
    "A model may have derived these commands from the issue's text:",
    ...indented(checksView(checks)),
  ];
}

export function queueRunView(results: I.IssueOutcome[]): Block[] {
  if (results.length === 0) return ["The queue is empty. Bind solutions first: plan-auditor issue plan"];
  const applied = results.filter(({ outcome }) => outcome === "applied").length;
  return [
    ...results.flatMap(({ issue_id, outcome, message, problems }) => [
      toned(TONE_BY_OUTCOME[outcome], `${issue_id} ${outcome}: ${message}`),
      ...indented(problems.flatMap((problem) => problem.split("\n"))),
    ]),
    `${applied} of ${plural(results.length, "issue")} applied.`,
  ];
}
