import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { EXIT, hasCode, messageOf, toErrorData } from "../../../shared/errors";
import { Keeper } from "../../../shared/keeper";
import { type KeptFile, withKept } from "../../../shared/kept-files";
import { stateHome } from "../../../shared/location/home";
import type { Outcome } from "../../../shared/schemas/doctor";
import type { CommandSpec } from "../command";
import type { Invocation } from "../invocation";
import { toJson } from "../render";
import { tell } from "../terminal";
import type { Report } from "../view";
import { gateErrorView, gateView } from "../views/gate";

const EXIT_BY_OUTCOME: Record<Outcome, number> = {
  PASS: EXIT.ok,
  NO_PLAN: EXIT.ok,
  FAIL: EXIT.failed,
  UNKNOWN: EXIT.unknown,
};

const OLDER_VERDICT = /^\{\s*"outcome":/;

export const GATE_COMMANDS: CommandSpec[] = [
  {
    name: "gate",
    summary:
      "exit 0 if the work is proven or there is no plan, 1 if it failed, else 3; waits for a full audit that is due",
    options: [
      { flags: "--commit <revision>", summary: "judge this commit's tree, not the working files" },
      { flags: "--warn-file <file>", summary: "also write the result there as JSON, whatever it is" },
    ],
    exitCodes: { bad_usage: EXIT.unknown },
    async run(cli) {
      const report = await judge(cli);
      const warnFile = cli.text("warnFile");
      const kept = warnFile === undefined ? [] : writeWarnFile(warnFile, report.data);
      return { ...report, data: withKept(report.data as object, kept), isOneLine: true };
    },
  },
];

/** An error is an outcome like any other here, since the warn file must never be left with an older one. */
async function judge(cli: Invocation): Promise<Report> {
  try {
    const data = await cli.callLong("gate", { commit: cli.text("commit") });
    return { data, view: gateView(data.report), exitCode: EXIT_BY_OUTCOME[data.outcome] };
  } catch (error) {
    const { code, message, hint, problems } = toErrorData(error);
    return {
      data: { outcome: "UNKNOWN", report: { error: message, code, hint, problems } },
      view: gateErrorView(message, [...(problems ?? []), ...(hint ? [`Next: ${hint}`] : [])]),
      exitCode: EXIT.unknown,
    };
  }
}

function writeWarnFile(file: string, data: unknown): KeptFile[] {
  const [keeper, text] = [new Keeper(stateHome(process.env)), `${toJson(data, 2)}\n`];
  try {
    mkdirSync(dirname(file), { recursive: true });
    try {
      keeper.write(file, text);
    } catch (error) {
      // An older verdict must not stay because the state folder cannot take a copy of it.
      if (!hasCode(error, "invalid_path") || !OLDER_VERDICT.test(readFileSync(file, "utf8"))) throw error;
      writeFileSync(file, text);
    }
  } catch (error) {
    tell(`warning: cannot write ${file}: ${messageOf(error)}`, "warn");
  }
  return keeper.kept;
}
