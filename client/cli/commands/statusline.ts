// One line for Claude Code's status line, or a shell's prompt. It runs in every project, so like a user-level hook it
// touches only those that the person has had supervised.
import { toErrorData } from "../../../shared/errors";
import { findRoot, isDirectory } from "../../../shared/location/root";
import { tryJson } from "../../../shared/loose";
import { Client } from "../../client";
import { isSupervisedByChoice } from "../../hooks/covers";
import { fieldsOf, firstText } from "../../hooks/hosts/payload";
import { identify } from "../../hooks/identity";
import type { CommandSpec } from "../command";
import type { Invocation } from "../invocation";
import type { Report } from "../view";
import { type StatusLine, statusLineView } from "../views/statusline";

/** A script may leave stdin open, and send nothing. */
const STDIN_WAIT_MS = 200;
const DAEMON_PATIENCE_SEC = 2;

export const STATUSLINE_COMMAND: CommandSpec = {
  name: "statusline",
  summary: "show the verdict, the other agents and the inbox's count on one line; it runs no check",
  run: runStatusLine,
};

async function runStatusLine(cli: Invocation): Promise<Report> {
  const { env } = process;
  const input = await readInput();
  const folder = firstText(fieldsOf(input.workspace).current_dir, input.cwd);
  const root = findRoot(cli.dir, folder && !folder.includes("\0") && isDirectory(folder) ? folder : process.cwd(), env);
  let client: Client | undefined;
  try {
    if (!isSupervisedByChoice(root, env)) return { data: { supervised: false }, view: [] };
    const reading = {
      event: { kind: "activity" },
      session: firstText(input.session_id) ?? "",
      canTell: false,
    } as const;
    const own = identify("claude", reading, env).agent;
    client = new Client({ dir: root, patienceSec: DAEMON_PATIENCE_SEC });
    const { verdict, agents, test_changes, paused_until } = await client.call("attention", {});
    const others = agents.filter(
      ({ agent_id: id, state }) => state === "active" && id !== own && !id.startsWith(`${own}.`),
    );
    const data: StatusLine = {
      supervised: true,
      outcome: verdict.outcome,
      reason: verdict.reasons[0]?.code ?? null,
      other_agents: [...new Set(others.map(({ agent_id }) => agent_id))],
      inbox: test_changes.length,
      paused_until,
    };
    return { data, view: statusLineView(data) };
  } catch (error) {
    // A host shows nothing of a command that fails.
    const { code } = toErrorData(error);
    return { data: { supervised: true, outcome: "UNKNOWN", reason: code }, view: [`plan-auditor: UNKNOWN (${code})`] };
  } finally {
    await client?.close();
  }
}

async function readInput(): Promise<Record<string, unknown>> {
  const { stdin } = process;
  if (stdin.isTTY) return {};
  const [{ text }, { setTimeout: delay }] = await Promise.all([
    import("node:stream/consumers"),
    import("node:timers/promises"),
  ]);
  const input = await Promise.race([text(stdin).catch(() => ""), delay(STDIN_WAIT_MS, "", { ref: false })]);
  stdin.destroy();
  return fieldsOf(tryJson(input.trim()));
}
