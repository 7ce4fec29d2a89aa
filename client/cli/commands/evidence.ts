import { EXIT, UserError } from "../../../shared/errors";
import { plural } from "../../../shared/text";
import { type CommandSpec, PLAN_OPTION } from "../command";
import type { Invocation } from "../invocation";
import { tableOr, toned } from "../view";
import { summariseEvent } from "../views/events";

const RESET_HINT =
  'The operator can set this ledger aside and start a new one: plan-auditor integrity reset --reason "..."';

export const EVIDENCE_COMMANDS: CommandSpec[] = [
  {
    name: "evidence verify",
    summary: "verify every record, archives included",
    json: "piped",
    exitCodes: { key_mismatch: EXIT.failed },
    errorKeys: () => ({ valid: false }),
    async run(cli) {
      const data = await cli.call("evidence.verify", {});
      if (data.valid) return { data, view: [toned("good", `The chain is valid: ${plural(data.records, "record")}.`)] };
      return {
        data,
        view: [toned("bad", `CHAIN BROKEN: ${data.problem}`)],
        exitCode: EXIT.failed,
        notes: [RESET_HINT],
      };
    },
  },
  {
    name: "evidence log",
    summary: "show the newest records",
    options: [
      { flags: "-n, --limit <n>", summary: "how many (default 50)" },
      { flags: "--type <type>", summary: 'only this type or family, such as "audit" or "agent.claimed"' },
      PLAN_OPTION,
    ],
    async run(cli) {
      const data = await cli.call("evidence.log", {
        limit: cli.number("limit"),
        type: cli.text("type"),
        plan: cli.text("plan"),
      });
      const rows = data.map((record) => [
        String(record.seq),
        record.at,
        record.type,
        record.actor,
        summariseEvent(record),
      ]);
      return { data, view: [tableOr("No records.", ["SEQ", "AT", "TYPE", "ACTOR", "DETAILS"], rows)] };
    },
  },
  {
    name: "integrity init",
    summary: "create the key and the signed head, or hand the ledger over to a new key",
    options: [
      {
        flags: "--previous-key-file <file>",
        summary: "the key that the ledger is signed with now, if it is not the generated one",
      },
    ],
    json: "piped",
    exitCodes: { key_invalid: EXIT.failed, ledger_damaged: EXIT.failed },
    errorKeys: () => ({ authenticated: false }),
    run: async (cli) => ({
      data: await cli.call("integrity.init", { previous_key_file: cli.text("previousKeyFile") }),
    }),
  },
  {
    name: "integrity status",
    summary: "show the key and the ledger's state",
    json: "piped",
    errorKeys: () => ({ authenticated: false }),
    async run(cli) {
      const data = await cli.call("integrity.status", {});
      return { data, exitCode: data.problem ? EXIT.refused : EXIT.ok };
    },
  },
  {
    name: "integrity reset",
    summary: "set the ledger aside and start a new one (operator)",
    options: [{ flags: "--reason <text>", summary: "why, for the record", required: true }],
    async run(cli) {
      const data = await cli.call("integrity.reset", { reason: cli.text("reason") ?? "" });
      return {
        data,
        view: [
          `Started a new ledger. The old one is kept in ${data.kept}`,
          "Read the plans, then seal them again: plan-auditor plan verify",
        ],
      };
    },
  },
  {
    name: "integrity passphrase",
    summary: "make operator commands need a passphrase, asked for or read from stdin (operator)",
    options: [{ flags: "--remove", summary: "go back to having none" }],
    async run(cli) {
      const data = await cli.call("integrity.passphrase", {
        passphrase: cli.flag("remove") ? null : await readNewPassphrase(cli),
      });
      return { data, view: [`Operator commands ${data.passphrase ? "now need the" : "need no"} passphrase.`] };
    },
  },
];

async function readNewPassphrase({ canAsk }: Invocation): Promise<string> {
  if (!canAsk)
    return (await process.getBuiltinModule("node:stream/consumers").text(process.stdin)).replace(/\r?\n$/, "");
  const { askSecret } = await import("../prompts");
  const passphrase = await askSecret("New passphrase:");
  if (passphrase === (await askSecret("Again:"))) return passphrase;
  throw new UserError("bad_usage", "the two passphrases differ", "Nothing was changed. Try again.");
}
