import { GITHUB_STATES, type Intake } from "../../../shared/protocol/issue-exchange";
import { plural } from "../../../shared/text";
import type { CommandSpec } from "../command";
import { wordsOf } from "../selector";
import type { Report } from "../view";

export const ISSUE_EXCHANGE_COMMANDS: CommandSpec[] = [
  {
    name: "issue pull",
    summary: "read a repository's issues from GitHub",
    options: [
      { flags: "--repo <owner/name>", summary: "by default GITHUB_REPOSITORY, GH_REPO or the git remote" },
      { flags: "--state <state>", summary: "which issues; by default the open ones", choices: GITHUB_STATES },
      { flags: "--labels <a,b>", summary: "only issues that have all of these labels" },
      { flags: "--limit <n>", summary: "only the newest n issues" },
    ],
    async run(cli) {
      const labels = wordsOf([cli.text("labels")]);
      const state = cli.text<(typeof GITHUB_STATES)[number]>("state");
      return intakeReport(
        await cli.callLong("issue.pull", { repo: cli.text("repo"), state, labels, limit: cli.number("limit") }),
      );
    },
  },
  {
    name: "issue import",
    summary: "read issues and their solutions from a .workflow/issues folder",
    args: ["<folder>"],
    run: async (cli) => intakeReport(await cli.callLong("issue.import", { dir: cli.arg(0) })),
  },
  {
    name: "issue export",
    summary: "write the issues, their solutions and the queue as a .workflow/issues folder",
    args: ["<folder>"],
    async run(cli) {
      const data = await cli.callLong("issue.export", { dir: cli.arg(0) });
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
