import type { Intake } from "../../../shared/protocol/issue-exchange-methods";
import { plural } from "../../../shared/text";
import type { CommandSpec } from "../command";
import type { Report } from "../view";

export const ISSUE_EXCHANGE_COMMANDS: CommandSpec[] = [
  {
    name: "issue import",
    summary: "read issues and their solutions from a .workflow/issues folder",
    args: ["<folder>"],
    run: async (cli) => intakeReport(await cli.callLong("issue.import", { dir: cli.args[0] ?? "" })),
  },
  {
    name: "issue export",
    summary: "write the issues, their solutions and the queue as a .workflow/issues folder",
    args: ["<folder>"],
    async run(cli) {
      const data = await cli.callLong("issue.export", { dir: cli.args[0] ?? "" });
      const counts = `${plural(data.issues, "issue")}, ${plural(data.solutions, "solution")} and a queue of ${data.queued}`;
      return { data, view: [`Wrote ${counts} to ${data.dir}`] };
    },
  },
];

function intakeReport(data: Intake): Report {
  const { total, imported, updated, skipped } = data;
  return {
    data,
    view: [`${plural(total, "issue")}: ${imported} imported, ${updated} updated, ${skipped} unchanged`],
  };
}
