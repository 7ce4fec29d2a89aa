import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { quoteCommand } from "../../shared/text";
import { eventually, PLAN, planOf } from "./fixtures";
import { CLI } from "./project.mjs";

export function shell(script, options = {}) {
  return { type: "run", argv: ["sh", "-c", script], ...options };
}

export const PASSING = { type: "run", argv: ["true"] };
export const FAILING = { type: "run", argv: ["false"] };
export const ONE_STEP = { [PLAN]: planOf(PASSING) };

/** Notes each start in a file beside the workspace, and waits until `release` is called. */
export const HOLD = "echo $$ >> ../starts; until [ -e ../released ]; do sleep 0.02; done";

export function starts(project): string[] {
  const path = join(project.base, "starts");
  return existsSync(path) ? readFileSync(path, "utf8").split("\n").slice(0, -1) : [];
}

export function started(project, count = 1) {
  return eventually(() => starts(project).length).toBe(count);
}

export function release(project): void {
  writeFileSync(join(project.base, "released"), "");
}

/** Seals the project's plans, with no baseline, and returns a client for it. */
export async function seal(project, options = {}) {
  const client = project.client(options);
  const result = await client.call("plan.verify", { baseline: false });
  if (result.outcome !== "PASS") throw new Error(`not sealed: ${JSON.stringify(result)}`);
  return client;
}

export async function prove(project, options = {}) {
  const client = await seal(project, options);
  const result = await client.call("audit", {});
  if (result.outcome !== "PASS") throw new Error(`not proven: ${JSON.stringify(result)}`);
  return client;
}

/** The outcome, the exit code and the reasons' codes, in one line. */
export async function verdict(client): Promise<string> {
  const { outcome, exit_code, reasons } = (await client.call("doctor", {})).assessment;
  return [outcome, exit_code, ...reasons.map(({ code }) => code)].join(" ");
}

export function stateFile(project, name: string): string {
  return join(project.client().workspace.stateDir, name);
}

export function editDatabase<T>(path: string, edit: (db: Sqlite.Database) => T): T {
  const db = new Sqlite(path);
  try {
    return edit(db);
  } finally {
    db.close();
  }
}

export const HAS_TERMINAL = ["script", "-qec", "true", "/dev/null"];

/** Starts the CLI on a pseudo-terminal. `type` sends it keys. */
export function onTerminal(project, args: string, env = {}) {
  const command = quoteCommand([process.execPath, CLI, ...args.split(" ")]);
  const keys = join(project.base, "keys");
  // Opened for reading and writing, the pipe never ends, as a keyboard does not.
  const script = '[ -p "$1" ] || mkfifo "$1"; exec script -qec "$0" /dev/null 0<> "$1"';
  const running = project.spawn([script, `stty cols 120 rows 40; exec ${command}`, keys], {
    program: ["sh", "-c"],
    env: { TERM: "xterm", ...env },
  });
  return { ...running, type: (text: string) => writeFileSync(keys, text) };
}
