import { EXIT, UserError } from "../../../shared/errors";
import type { Reversal } from "../../../shared/protocol/changes";
import type { Params } from "../../../shared/protocol/methods";
import { nameSome } from "../../../shared/text";
import type { CommandSpec, OptionSpec } from "../command";
import { confirm, YES_OPTION } from "../confirm";
import { parseTime } from "../duration";
import type { Invocation } from "../invocation";
import { isStdoutTty, writeOut } from "../stdout";
import type { Report } from "../view";
import { patchText } from "../views/changes";
import { journalView, reversalView } from "../views/journal";

type Asking = Pick<Params<"changes.undo">, "dry_run" | "expected">;

const SELECTING: OptionSpec[] = [
  { flags: "--worktree <name>", summary: "another checkout, even a removed one, by its name, branch, path or id" },
  { flags: "--agent <id>", summary: 'only this agent\'s work; "person" is what no agent wrote' },
  { flags: "--path <path>", summary: "only this file, folder or glob", repeats: true },
  { flags: "--since <time>", summary: "only from this time on, such as 2h, 14:30 or 2026-03-01" },
];
const TURN: OptionSpec = { flags: "--turn <number>", summary: 'only this turn, restore or undo; "last" is the latest' };
const ASKING: OptionSpec[] = [YES_OPTION, { flags: "--dry-run", summary: "only show what would be written" }];

export const CHANGE_COMMANDS: CommandSpec[] = [
  {
    name: "changes list",
    summary: "show who changed which file, and what work was destroyed",
    options: [...SELECTING, TURN],
    async run(cli) {
      const data = await cli.call("changes.list", { ...readSelection(cli), turn: readTurn(cli) });
      return { data, view: journalView(data) };
    },
  },
  {
    name: "changes diff",
    summary: "print those changes as a patch that git apply takes",
    options: [...SELECTING, TURN],
    async run(cli) {
      const data = await cli.call("changes.diff", { ...readSelection(cli), turn: readTurn(cli) });
      if (cli.printsData) return { data };
      writeOut(patchText(data, isStdoutTty(), cli.format === "rich"));
      const unsaved = data.unsaved.length > 0 ? [`Left out, since there is no copy: ${nameSome(data.unsaved)}`] : [];
      return { data, view: [], notes: data.files.length + unsaved.length === 0 ? ["No changes."] : unsaved };
    },
  },
  {
    name: "changes restore",
    summary: "put destroyed work back, and keep what was written since",
    options: [
      ...SELECTING,
      { flags: "--force", summary: "on a conflict, put the file back exactly as it was (operator)" },
      { flags: "--before <id>", summary: "put one file back exactly as it was before this change (operator)" },
      {
        flags: "--into <folder>",
        summary: "put a removed worktree's work there, in place of this checkout (operator)",
      },
      ...ASKING,
    ],
    run(cli) {
      const params = {
        ...readSelection(cli),
        force: cli.flag("force"),
        before: cli.number("before"),
        into: cli.text("into"),
      };
      return askAndReverse(cli, "restore", (asking) => cli.call("changes.restore", { ...params, ...asking }));
    },
  },
  {
    name: "changes undo",
    summary: "take an agent's or a turn's work out, and keep everyone else's (operator)",
    options: [...SELECTING, TURN, ...ASKING],
    run(cli) {
      const params = { ...readSelection(cli), turn: readTurn(cli) };
      return askAndReverse(cli, "undo", (asking) => cli.call("changes.undo", { ...params, ...asking }));
    },
  },
];

function readSelection(cli: Invocation): Omit<Params<"changes.list">, "turn"> {
  const [since, paths] = [cli.text("since"), cli.list("path")];
  return {
    worktree: cli.text("worktree"),
    agent: cli.text("agent"),
    paths: paths?.length ? paths : undefined,
    since: since === undefined ? undefined : parseTime(since, "--since"),
  };
}

function readTurn(cli: Invocation): Params<"changes.list">["turn"] {
  const turn = cli.text("turn");
  if (turn === undefined || turn === "last") return turn;
  if (/^\d{1,15}$/.test(turn)) return Number(turn);
  throw new UserError(
    "bad_usage",
    `--turn cannot be ${JSON.stringify(turn)}`,
    'Give "last", or a number from: plan-auditor changes list',
  );
}

async function askAndReverse(
  cli: Invocation,
  kind: "restore" | "undo",
  reverse: (asking: Asking) => Promise<Reversal>,
): Promise<Report> {
  const isDry = cli.flag("dryRun") === true;
  const first = await reverse({ dry_run: isDry || !cli.flag("yes") });
  if (isDry || first.undo !== null || first.files.length === 0) return { data: first, view: reversalView(kind, first) };
  if (
    !(await confirm(
      cli,
      kind === "restore" ? "Restore these files?" : "Take this work out?",
      reversalView(kind, first),
    ))
  )
    return { data: first, view: ["Nothing was changed."], exitCode: EXIT.failed };
  const data = await reverse({ expected: first.preview });
  return { data, view: reversalView(kind, data) };
}
