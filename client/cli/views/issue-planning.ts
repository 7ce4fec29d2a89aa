import { describeBound } from "../../../shared/issue-planning";
import type { PendingSelection, Planning } from "../../../shared/protocol/issue-planning";
import { nameSome, oneLine, plural } from "../../../shared/text";
import { type Block, indented, toned } from "../view";

/** Each list shows at most `most` entries. */
export function planningView(planning: Planning, most: number = Number.POSITIVE_INFINITY): Block[] {
  const { bound, pending_selection: pending, failed, conflicts, failed_earlier } = planning;
  const total = bound.length + pending.length + failed.length;
  const earlier =
    failed_earlier.length > 0
      ? [
          `A failed issue is planned again only by name (${nameSome(failed_earlier)}): plan-auditor issue plan ${failed_earlier[0]}`,
        ]
      : [];
  if (total === 0)
    return [
      "No pending issues: none is waiting to be planned.",
      "Create new issues (plan-auditor issue create --title TEXT), then plan them by id or with --all-pending.",
      ...earlier,
    ];

  const section = <T>(heading: Block, items: T[], show: (item: T) => string[], ...after: string[]): Block[] => {
    const cut = items.length > most ? [`and ${items.length - most} more`] : [];
    return items.length > 0 ? ["", heading, ...items.slice(0, most).flatMap(show), ...cut, ...after] : [];
  };
  const counts = [
    `${bound.length} planned`,
    pending.length > 0 && `${pending.length} to choose`,
    failed.length > 0 && `${failed.length} failed`,
  ];
  return [
    `## Done: ${plural(total, "issue")} → ${counts.filter(Boolean).join(", ")}`,
    ...section("Bound Solutions:", bound, (each) => [`- ${describeBound(each)}`]),
    ...section(
      toned("warn", "Pending Selection:"),
      pending,
      ({ issue_id, solutions }) => [
        questionFor(issue_id),
        ...indented(solutions.map((solution, index) => `[${index + 1}] ${describeChoice(solution)}`)),
        `  Bind one: plan-auditor issue bind ${issue_id} ${solutions[0]?.id}`,
      ],
      "Or choose in the web page: plan-auditor ui",
    ),
    ...section(toned("bad", "Failed:"), failed, ({ issue_id, message, problems, resolution }) => [
      `- ${issue_id}: ${message}`,
      ...indented([...problems, resolution].filter(Boolean)),
    ]),
    ...section(
      toned("warn", "Solution conflicts: several issues touch the same files."),
      conflicts,
      ({ file, issues }) => [`- ${file}: ${nameSome(issues)}`],
      "The queue runs them one after another. To resolve one manually, bind another solution or pause an issue.",
    ),
    ...(earlier.length > 0 ? ["", ...earlier] : []),
    ...(bound.length > 0 ? ["", "Next: /issue:queue, or plan-auditor issue queue"] : []),
  ];
}

export function questionFor(issue: string): string {
  return `Issue ${issue}: which solution to bind?`;
}

export function describeChoice({ id, task_count, description }: PendingSelection["solutions"][number]): string {
  return `${id} (${plural(task_count, "task")}) - ${oneLine(description, 200)}`;
}
