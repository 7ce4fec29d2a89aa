// Output that goes on until it is interrupted. As JSON it is one document a line.

import { readFileSync, statSync, unwatchFile, watchFile } from "node:fs";
import { ignoring, UserError } from "../../shared/errors";
import type { StateFiles } from "../../shared/location/workspace";
import type { Invocation } from "./invocation";
import { render } from "./render";
import { stdout, writeOut } from "./stdout";
import { tell } from "./terminal";
import type { Report } from "./view";
import { describeEvent, describeLogEntry, type LogEntry } from "./views/events";

const LOG_POLL_MS = 200;
/** A reader that has stopped reading must not make this process grow without bound. */
const MAX_UNREAD_BYTES = 8_000_000;

export async function followEvents(cli: Invocation, types: string[] | undefined): Promise<undefined> {
  let isBehind = false;
  const subscription = await cli.client.subscribe((event) => {
    void printItem(cli, event, describeEvent(event));
    isBehind ||= stdout().writableLength > MAX_UNREAD_BYTES;
    if (isBehind) subscription.close();
  }, types);
  tell("Following events. Ctrl-C ends it.", "dim");
  void untilInterrupted(cli).then(subscription.close);
  const cause = await subscription.ended;
  if (!isBehind && (!cause || cause.code === "daemon_stopping")) return undefined;
  throw new UserError(
    "daemon_lost",
    "the events ended: the daemon died, or they were not read fast enough",
    "Follow them again.",
  );
}

export async function showLog(
  cli: Invocation,
  { log, previousLog }: StateFiles,
  count: number,
): Promise<Report | undefined> {
  const inodeOf = (): number | undefined => statSync(log, { throwIfNoEntry: false })?.ino;
  let [inode, lines] = [inodeOf(), readLines(log)];
  const latest = count < 1 ? [] : parseLines([...readLines(previousLog), ...lines].slice(-count));
  if (!cli.flag("follow"))
    return { data: latest, view: latest.length > 0 ? latest.map(describeLogEntry) : ["The log is empty."] };

  const print = (entries: LogEntry[]): void => {
    for (const entry of entries) void printItem(cli, entry, describeLogEntry(entry));
  };
  print(latest);
  watchFile(log, { interval: LOG_POLL_MS }, () => {
    const shown = lines.length;
    const rotatedAway = inode !== undefined && inodeOf() !== inode ? readLines(previousLog) : [];
    [inode, lines] = [inodeOf(), readLines(log)];
    print(parseLines([...rotatedAway, ...lines].slice(shown)));
  });
  await untilInterrupted(cli);
  unwatchFile(log);
  return undefined;
}

function readLines(path: string): string[] {
  return ignoring(["ENOENT"], () => readFileSync(path, "utf8").split("\n").slice(0, -1)) ?? [];
}

function parseLines(lines: string[]): LogEntry[] {
  return lines.map((line) => {
    try {
      return JSON.parse(line);
    } catch {
      // A daemon that was killed may have left half a line.
      return { msg: line };
    }
  });
}

async function printItem({ format }: Invocation, data: unknown, text: string): Promise<void> {
  // Each item of YAML is a list of one, so that all of them together are a list.
  writeOut(await render({ data: format === "yaml" ? [data] : data, view: [text], isOneLine: true }, format));
}

function untilInterrupted({ signal }: Invocation): Promise<unknown> {
  return new Promise((resolve) => {
    signal.addEventListener("abort", resolve);
    stdout().on("error", resolve);
  });
}
