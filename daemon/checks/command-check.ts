import { codeOf, messageOf } from "../../shared/errors";
import type { CommandCheck } from "../contract/check";
import type { CheckContext } from "./context";
import { excerptOf } from "./excerpt";
import { fault, judged, type Outcome, PATTERN_GAVE_UP } from "./outcome";
import { type Ending, runProcess } from "./process";
import { findPython } from "./programs";
import { redact } from "./redact";

const TAIL_CHARACTERS = 1500;
/** Far more than the tail, so that a secret that the cut would split is still seen whole. */
const REDACTION_WINDOW = 32_000;
/** What shells and package managers exit with when a program that they were to run does not exist. */
const COMMAND_NOT_FOUND = 127;

export async function runCommandCheck(check: CommandCheck, context: CheckContext): Promise<Outcome> {
  const { root, env, scratchDir, groups, signal } = context;
  const argv = check.type === "pytest" ? [findPython(root, env), "-m", "pytest", ...check.argv] : check.argv;
  const limits = { timeoutMs: check.timeout * 1000, maxOutputBytes: check.max_output_bytes };
  const { ending, output } = await runProcess({ argv, cwd: root, env, scratchDir, groups, signal, ...limits });
  const text = output.toString();
  const outcome = await judgeEnding(check, argv[0] ?? "", ending, text, context);
  const output_tail = redact(text.slice(-REDACTION_WINDOW), context.secrets).slice(-TAIL_CHARACTERS).toWellFormed();
  return {
    ...outcome,
    output_tail,
    excerpt: outcome.passed ? undefined : excerptOf(text, output_tail, context.secrets),
  };
}

async function judgeEnding(
  check: CommandCheck,
  program: string,
  ending: Ending,
  text: string,
  { workers, secrets }: CheckContext,
): Promise<Outcome> {
  if (ending.kind === "not_started") return fault(`command could not start: ${whyNotStarted(program, ending.error)}`);
  if (ending.kind !== "exited") {
    const cause =
      ending.kind === "timed_out" ? "command timed out" : `output limit exceeded (${check.max_output_bytes} bytes)`;
    return judged(false, `${cause}; process tree terminated`);
  }
  const exit = `exit=${ending.code} (expected ${check.expect_exit})`;
  const isExpected = ending.code === check.expect_exit;
  if (ending.code === COMMAND_NOT_FOUND && !isExpected) {
    const said = /^.{0,200}not found.{0,100}$/im.exec(text.slice(-TAIL_CHARACTERS))?.[0];
    const missing = `a program that it runs is missing${said ? ` (${redact(said.trim(), secrets)})` : ""}`;
    return fault(`command could not start: ${exit}, so ${missing}; install it, or mend PATH`);
  }
  if (ending.code === 1 && /^[^\n]*: No module named pytest\s*$/.test(text)) {
    return fault(`command could not start: pytest is not installed; run ${program} -m pip install pytest`);
  }
  if (check.output_regex === undefined) return judged(isExpected, exit);
  const search = await workers.run("searchText", { pattern: check.output_regex, text });
  if (search === "gave_up") return isExpected ? fault(`${exit}; ${PATTERN_GAVE_UP}`) : judged(false, exit);
  return judged(
    isExpected && search === "matched",
    `${exit}; output_regex=${search === "matched" ? "matched" : "DID NOT MATCH"}`,
  );
}

function whyNotStarted(program: string, error: unknown): string {
  if (codeOf(error) === "EACCES") return `${program} is not executable; run chmod +x on it`;
  if (codeOf(error) !== "ENOENT") return messageOf(error);
  if (program.includes("/")) return `${program}, or the interpreter on its first line, does not exist`;
  return `${program} was not found; install it, or mend PATH`;
}
