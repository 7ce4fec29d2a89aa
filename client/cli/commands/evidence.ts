import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { EXIT, messageOf, UserError } from "../../../shared/errors";
import { Keeper } from "../../../shared/keeper";
import { type KeptFile, withKept } from "../../../shared/kept-files";
import { stateHome } from "../../../shared/location/home";
import { plural } from "../../../shared/text";
import { type CommandSpec, PLAN_OPTION } from "../command";
import type { Invocation } from "../invocation";
import { toJson } from "../render";
import { type Report, tableOr, toned } from "../view";
import { attestationView, exportView } from "../views/attestation";
import { summariseEvent } from "../views/events";
import { proofMarkdown } from "../views/proof-report";

const RESET_HINT =
  'The operator can set this ledger aside and start a new one: plan-auditor integrity reset --reason "..."';

export const EVIDENCE_COMMANDS: CommandSpec[] = [
  {
    name: "evidence verify",
    summary: "verify every record, archives included; or an attestation against this checkout",
    options: [
      { flags: "--attestation <file>", summary: "what evidence export wrote; needs no ledger" },
      { flags: "--public-key <file>", summary: "the key that must have signed it, as evidence public-key prints it" },
    ],
    json: "piped",
    exitCodes: { key_mismatch: EXIT.failed },
    errorKeys: () => ({ valid: false }),
    async run(cli) {
      if ((cli.text("attestation") ?? cli.text("publicKey")) !== undefined) return verifyAttestation(cli);
      const data = await cli.call("evidence.verify", {});
      const dropped = data.dropped > 0 ? `, after ${data.dropped} that the retention rule has dropped` : "";
      if (data.valid)
        return { data, view: [toned("good", `The chain is valid: ${plural(data.records, "record")}${dropped}.`)] };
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
    name: "evidence retain",
    summary: "show or change how long archived records are kept (operator)",
    options: [
      { flags: "--days <n>", summary: "keep every record for this long (at first 90)" },
      { flags: "--megabytes <n>", summary: "and older ones while the archive is no larger than this (at first 100)" },
      { flags: "--forever", summary: "keep everything" },
    ],
    run: retain,
  },
  {
    name: "evidence export",
    summary: "sign the proof as an in-toto attestation, for CI to verify",
    options: [
      { flags: "-o, --output <file>", summary: "write it there, such as .plan-auditor/attestation.json" },
      { flags: "--public-key-out <file>", summary: "also write the key that verifies it" },
    ],
    run: exportProof,
  },
  {
    name: "evidence public-key",
    summary: "print the key that verifies this workspace's attestations",
    async run(cli) {
      const data = await cli.call("evidence.public_key", {});
      return { data, view: data.public_key.trimEnd().split("\n") };
    },
  },
  {
    name: "evidence report",
    summary: "print the proof as Markdown, for a pull request",
    options: [PLAN_OPTION],
    async run(cli) {
      const data = await cli.callLong("evidence.report", { plan: cli.text("plan") });
      return { data, view: proofMarkdown(data), exitCode: data.exit_code };
    },
  },
  {
    name: "integrity init",
    summary: "create the key and the signed head, or hand the ledger over to a new key",
    options: [
      {
        flags: "--previous-key-file <file>",
        summary: "the key that the ledger is signed with now, if it is not the generated one (operator)",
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
          "A request and its held-out checks stay with it. If you had one, activate it again: plan-auditor request init --file FILE",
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

async function verifyAttestation(cli: Invocation): Promise<Report> {
  const [attestation, public_key] = [cli.text("attestation"), cli.text("publicKey")];
  if (!attestation || !public_key) {
    const hint = "Give both. The key is what plan-auditor evidence public-key prints where the work was proven.";
    throw new UserError("bad_usage", "--attestation and --public-key go together", hint);
  }
  const data = await cli.call("evidence.verify_attestation", { attestation, public_key });
  return { data, view: attestationView(data), exitCode: data.valid ? EXIT.ok : EXIT.failed };
}

async function retain(cli: Invocation): Promise<Report> {
  const [days, megabytes, isForever] = [cli.number("days"), cli.number("megabytes"), cli.flag("forever")];
  if (isForever && (days ?? megabytes) !== undefined)
    throw new UserError("bad_usage", "--forever goes with neither --days nor --megabytes", "Give one or the other.");
  const data = await cli.call("evidence.retain", { days: isForever ? null : days, megabytes });
  if (data.days === null) return { data, view: ["Every record is kept, until --days sets a limit."] };
  const older = `older ones while the archive has ${data.megabytes} MB or less`;
  return { data, view: [`Records are kept for ${plural(data.days, "day")}, and ${older}.`] };
}

async function exportProof(cli: Invocation): Promise<Report> {
  const [output, keyFile] = [cli.text("output"), cli.text("publicKeyOut")];
  const { envelope, ...exported } = await cli.callLong("evidence.export", {
    output: output === "-" ? undefined : output,
  });
  const data = withKept(exported, keyFile === undefined ? [] : writePublicKey(keyFile, exported.public_key));
  if (!envelope) return { data, view: exportView(data) };
  const notes = data.warnings.map((warning) => `warning: ${warning}`);
  return { data: envelope, view: toJson(envelope, 2).split("\n"), notes };
}

function writePublicKey(file: string, pem: string): KeptFile[] {
  const keeper = new Keeper(stateHome(process.env));
  try {
    mkdirSync(dirname(file), { recursive: true });
    keeper.write(file, pem);
    return keeper.kept;
  } catch (error) {
    throw new UserError("invalid_path", `cannot write ${file}: ${messageOf(error)}`, "Name another file.");
  }
}

async function readNewPassphrase({ canAsk }: Invocation): Promise<string> {
  if (!canAsk)
    return (await process.getBuiltinModule("node:stream/consumers").text(process.stdin)).replace(/\r?\n$/, "");
  const { askSecret } = await import("../prompts");
  const passphrase = await askSecret("New passphrase:");
  if (passphrase === (await askSecret("Again:"))) return passphrase;
  throw new UserError("bad_usage", "the two passphrases differ", "Nothing was changed. Try again.");
}
