import { quoteCommand } from "../../../../shared/text";
import { findJson } from "../find-json";
import { type AgentCli, at, ofType, recordsIn, sumAt, textAt } from "./cli";

const claude: AgentCli = {
  package: "@anthropic-ai/claude-code",
  args: (access, model, maxSteps, checks) => [
    ...(access === "write"
      ? option("--allowedTools", toBashRules(checks))
      : ["--tools", access === "read" ? "Read,Glob,Grep" : "", "--strict-mcp-config"]),
    ...["--permission-mode", access === "write" ? "acceptEdits" : "dontAsk"],
    ...["-p", "--output-format", "json", "--no-session-persistence"],
    ...option("--model", model),
    ...option("--max-turns", maxSteps),
  ],
  read(stdout) {
    const result = ofType(recordsIn(stdout), "result").at(-1);
    const subtype = textAt(result, "subtype");
    const text = result === undefined ? undefined : (textAt(result, "result") ?? "");
    const hasFailed = result !== undefined && (at(result, "is_error") === true || subtype !== "success");
    const inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    return {
      text,
      error: hasFailed ? text || subtype : undefined,
      isAtBound: subtype === "error_max_turns",
      input_tokens: sumAt([at(result, "usage")], ...inputs),
      output_tokens: sumAt([result], "usage.output_tokens"),
    };
  },
};

const codex: AgentCli = {
  package: "@openai/codex",
  args: (access, model) => [
    ...["exec", "--json", "--skip-git-repo-check", "--ephemeral"],
    ...["--sandbox", access === "write" ? "workspace-write" : "read-only"],
    ...option("--model", model),
  ],
  read(stdout) {
    const records = recordsIn(stdout);
    const items = ofType(records, "item.completed").map((record) => at(record, "item"));
    const turns = ofType(records, "turn.completed");
    return {
      text: turns.length > 0 ? (textAt(ofType(items, "agent_message").at(-1), "text") ?? "") : undefined,
      error: textAt(ofType(records, "turn.failed").at(-1), "error.message"),
      input_tokens: sumAt(turns, "usage.input_tokens"),
      output_tokens: sumAt(turns, "usage.output_tokens"),
    };
  },
};

const gemini: AgentCli = {
  package: "@google/gemini-cli",
  // Headless, "default" refuses every tool that would ask. Leaving "plan" would approve them all.
  args: (access, model) => [
    ...["--output-format", "json", "--skip-trust"],
    ...["--approval-mode", access === "write" ? "auto_edit" : "default"],
    ...option("--model", model),
  ],
  read(stdout) {
    const result = findJson(stdout).at(-1)?.value;
    const models = Object.values(at(result, "stats.models") ?? {});
    return {
      text: textAt(result, "response"),
      error: textAt(result, "error.message"),
      input_tokens: sumAt(models, "tokens.prompt"),
      output_tokens: sumAt(models, "tokens.candidates", "tokens.thoughts"),
    };
  },
};

const opencode: AgentCli = {
  package: "opencode-ai",
  // Without a title it would spend a model call on one.
  args: (_access, model) => ["run", "--format", "json", "--title", "plan-auditor", ...option("--model", model)],
  env: (access): Record<string, string> =>
    access === "write" ? {} : { OPENCODE_PERMISSION: '{"edit":"deny","bash":"deny","task":"deny"}' },
  read(stdout) {
    const records = recordsIn(stdout);
    const steps = ofType(records, "step_finish").map((record) => at(record, "part.tokens"));
    const error = ofType(records, "error").at(-1);
    return {
      text: textAt(ofType(records, "text").at(-1), "part.text") ?? (steps.length > 0 ? "" : undefined),
      error: textAt(error, "error.data.message") ?? textAt(error, "error.name"),
      input_tokens: sumAt(steps, "input", "cache.read", "cache.write"),
      output_tokens: sumAt(steps, "output", "reasoning"),
    };
  },
};

/** By namespace, which is also the program's name. */
export const AGENT_CLIS = new Map<string, AgentCli>(Object.entries({ claude, codex, gemini, opencode }));

/** Claude Code's rules that allow these commands, also with further arguments, such as one test's name. */
export function toBashRules(commands: string[][]): string | undefined {
  // A bracket would end the rule, and what follows it would be read as further rules. A bare star is a wildcard.
  const lines = commands.map(quoteCommand).filter((line) => !/[()\n\r]/.test(line));
  return [...new Set(lines)].map((line) => `Bash(${line.replaceAll("*", "\\*")} *)`).join(",") || undefined;
}

function option(flag: string, value: string | number | undefined): string[] {
  return value === undefined ? [] : [flag, String(value)];
}
