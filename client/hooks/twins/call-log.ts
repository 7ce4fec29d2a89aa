// The last hook calls of this user. Appends are atomic, so all processes read them in one order, and none takes a lock.
// A line that is lost makes a hook act, never keep still.
import { appendFileSync, mkdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ignoring } from "../../../shared/errors";
import { type Environment, stateHome } from "../../../shared/location/home";
import { tryJson } from "../../../shared/loose";
import { unlessUnusable } from "../../unusable";
import { type LoggedCall, ROUND_OPEN_MS } from "./rounds";

/** The log is rewritten once so many of its lines are outdated. */
const OUTDATED_LINES = 100;

export class CallLog {
  private readonly file: string;
  private lines: string[] = [];

  constructor(env: Environment) {
    this.file = join(stateHome(env), "hook-calls");
  }

  add(call: LoggedCall): void {
    // The line before it may have been cut short by a full disk.
    const append = (): true => {
      appendFileSync(this.file, `\n${JSON.stringify(call)}`, { mode: 0o600 });
      return true;
    };
    unlessUnusable(() => {
      if (ignoring(["ENOENT"], append)) return;
      mkdirSync(dirname(this.file), { recursive: true, mode: 0o700 });
      append();
    });
  }

  /** Lists the same agent's calls. For a marked event, the other events make no difference. */
  listCalls({ agent, event, isMarked }: LoggedCall): LoggedCall[] {
    this.lines = unlessUnusable(() => readFileSync(this.file, "utf8").split("\n")) ?? [];
    const wanted = this.lines.filter((line) => line.includes(agent) && (!isMarked || line.includes(event)));
    return wanted.flatMap((line) => parseLine(line) ?? []);
  }

  /** Call it right after `listCalls`. */
  dropOutdated(nowMs: number): void {
    const isCurrent = (line: string): boolean => Math.abs(nowMs - (parseLine(line)?.atMs ?? 0)) < ROUND_OPEN_MS;
    const probe = this.lines[OUTDATED_LINES];
    if (probe === undefined || isCurrent(probe)) return;
    const draft = `${this.file}.${process.pid}`;
    unlessUnusable(() => {
      writeFileSync(draft, this.lines.filter(isCurrent).join("\n"), { mode: 0o600 });
      renameSync(draft, this.file);
    });
  }
}

function parseLine(line: string): LoggedCall | undefined {
  return tryJson(line) as LoggedCall | undefined;
}
