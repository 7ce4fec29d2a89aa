import { EXIT, UserError } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import { findRoot } from "../../../shared/location/root";
import type { MethodName, Params, Result } from "../../../shared/protocol/methods";
import { loadCore } from "../../core";
import type { CommandSpec, OptionSpec } from "../command";
import type { Invocation } from "../invocation";
import { compileView, formalizationView, formalView } from "../views/formal";

const EXIT_BY_OUTCOME = { PASS: EXIT.ok, FAIL: EXIT.refused, UNKNOWN: EXIT.unknown };

const SHA_OPTION: OptionSpec = { flags: "--contract-sha <hash>", summary: "only the contract with this SHA-256" };
const PLANNER_OPTIONS: OptionSpec[] = [
  { flags: "--fast-downward <program>", summary: "also solve with Fast Downward: its path, or auto" },
  { flags: "--require-fast-downward", summary: "fail if Fast Downward is missing" },
];

const COMMON = {
  json: "piped",
  errorKeys: () => ({ outcome: "FAIL" }),
  exitCodes: { no_plan: EXIT.refused, not_found: EXIT.refused, invalid_plan: EXIT.refused },
} satisfies Partial<CommandSpec>;

export const FORMAL_COMMANDS: CommandSpec[] = [
  {
    ...COMMON,
    name: "formalize compile",
    summary: "generate a plan's formal contract, before it is sealed",
    options: [
      { flags: "--plan <name>", summary: "the plan in .plan-auditor/plans/<name>.json, or all" },
      { flags: "--anchor-step <id>", summary: "the step whose checks carry the contract" },
      { flags: "--dry-run", summary: "write nothing" },
      ...PLANNER_OPTIONS,
    ],
    async run(cli) {
      const data = await cli.call("formalize.compile", {
        plan: cli.text("plan"),
        anchor_step: wholeNumber(cli.text("anchorStep"), "--anchor-step", Number.MAX_SAFE_INTEGER),
        dry_run: cli.flag("dryRun"),
        ...plannerOf(cli),
      });
      return { data, view: compileView(data), exitCode: EXIT_BY_OUTCOME[data.outcome] };
    },
  },
  {
    ...COMMON,
    name: "formalize verify",
    summary: "compile again, and compare with the generated contract",
    options: [SHA_OPTION],
    async run(cli) {
      const data = await callWithoutState(cli, "formalize.verify", { contract_sha: cli.text("contractSha") });
      return { data, view: formalizationView(data), exitCode: EXIT_BY_OUTCOME[data.outcome] };
    },
  },
  {
    ...COMMON,
    name: "formal verify",
    summary: "find an order of the steps that reaches the contract's goals",
    options: [
      SHA_OPTION,
      ...PLANNER_OPTIONS,
      { flags: "--max-states <count>", summary: `where the search gives up; by default ${LIMITS.solverStatesDefault}` },
    ],
    async run(cli) {
      const data = await callWithoutState(cli, "formal.verify", {
        contract_sha: cli.text("contractSha"),
        max_states: wholeNumber(cli.text("maxStates"), "--max-states", LIMITS.solverStates),
        ...plannerOf(cli),
      });
      return { data, view: formalView(data), exitCode: EXIT_BY_OUTCOME[data.outcome] };
    },
  },
  {
    ...COMMON,
    name: "formal make-check",
    summary: "print the check that carries a hand-written contract",
    args: ["<file>"],
    options: PLANNER_OPTIONS,
    json: "always",
    async run(cli) {
      return { data: await callWithoutState(cli, "formal.make_check", { file: cli.arg(0), ...plannerOf(cli) }) };
    },
  },
  {
    ...COMMON,
    name: "formal export-pddl",
    summary: "write a contract as PDDL",
    options: [
      { ...SHA_OPTION, required: true },
      { flags: "--output <folder>", summary: "where to write, relative to the current folder", required: true },
    ],
    async run(cli) {
      const data = await callWithoutState(cli, "formal.export_pddl", {
        contract_sha: cli.text("contractSha") ?? "",
        output: cli.text("output") ?? "",
      });
      return { data, view: [`Wrote domain.pddl, problem.pddl and facts.json to ${data.output}.`] };
    },
  },
];

function plannerOf(cli: Invocation): Pick<Params<"formal.verify">, "fast_downward" | "require_fast_downward"> {
  return { fast_downward: cli.text("fastDownward"), require_fast_downward: cli.flag("requireFastDownward") };
}

function wholeNumber(text: string | undefined, flag: string, most: number): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= most) return Number(text);
  throw new UserError("bad_usage", `${flag} must be a whole number from 1 to ${most}, not ${JSON.stringify(text)}`);
}

/**
 * These commands run as checks, which are kept from the socket, the key and the state folder. So the call stays in
 * this process, as no agent's, for a workspace whose state lies where nothing can be created.
 */
async function callWithoutState<M extends MethodName>(
  cli: Invocation,
  method: M,
  params: Params<M>,
): Promise<Result<M>> {
  const cwd = process.cwd();
  const workspace = { root: findRoot(cli.dir, cwd, process.env), id: "", stateDir: "/dev/null", socket: "" };
  const core = new (await loadCore()).Core(workspace, undefined);
  const { signal } = cli;
  try {
    return (await core.call(method, params, { caller: { cwd }, signal, progress() {} })) as Result<M>;
  } catch (error) {
    throw signal.aborted && error === signal.reason ? new UserError("interrupted", "interrupted") : error;
  } finally {
    await core.close();
  }
}
