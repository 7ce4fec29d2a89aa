// The tools that only look. Each answer is bounded, since it is sent again with every later call.
import { lstatSync, readdirSync } from "node:fs";
import { join, relative } from "node:path";
import { setImmediate } from "node:timers/promises";
import { ignoring } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import { shorten } from "../../../shared/text";
import { IgnoreRules } from "../../workspace/ignore-rules";
import { toByteString } from "../../workspace/names";
import { confine } from "./confine";
import { readTextFile } from "./text-file";

const MAX_ENTRIES = 500;
const MAX_MATCHES = 100;
const MATCH_CHARACTERS = 300;
const PAGE_CHARACTERS = 50_000;

export function listFolder(folder: string, path: string): string {
  const names = readdirSync(confine(folder, path), { withFileTypes: true })
    .filter(({ name }) => name !== ".git")
    .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name))
    .sort();
  const rest = names.length > MAX_ENTRIES ? [`[and ${names.length - MAX_ENTRIES} more]`] : [];
  return [...names.slice(0, MAX_ENTRIES), ...rest].join("\n") || "[an empty folder]";
}

export function readPage(folder: string, path: string, fromLine: number): string {
  const file = readTextFile(confine(folder, path));
  if (!file) throw new Error(`${path} is not a text file`);
  const lines = file.text.split(/\r?\n/);
  if (fromLine > lines.length) throw new Error(`${path} has only ${lines.length} lines`);
  const rest = lines.slice(fromLine - 1).join("\n");
  if (rest.length <= PAGE_CHARACTERS) return rest || "[nothing]";
  const end = rest.lastIndexOf("\n", PAGE_CHARACTERS);
  const page = end < 0 ? shorten(rest, PAGE_CHARACTERS) : rest.slice(0, end);
  return `${page}\n[cut here; read on with from_line ${fromLine + page.split("\n").length}]`;
}

export async function searchFiles(folder: string, path: string, text: string, signal: AbortSignal): Promise<string> {
  const deadlineMs = performance.now() + LIMITS.patternDeadlineMs;
  const rules = new IgnoreRules(folder);
  const matches: string[] = [];
  const queue = [confine(folder, path)];
  for (const real of queue) {
    await setImmediate(undefined, { signal });
    if (matches.length > MAX_MATCHES || performance.now() > deadlineMs) break;
    const stats = lstatSync(real);
    if (stats.isDirectory()) {
      for (const entry of ignoring(["EACCES"], () => readdirSync(real, { withFileTypes: true })) ?? []) {
        const inner = join(real, entry.name);
        const asBytes = toByteString(relative(folder, inner));
        const isSkipped = /^\.git$|\uFFFD/i.test(entry.name) || rules.ignores(asBytes, entry.isDirectory());
        if (!isSkipped) queue.push(inner);
      }
    } else if (stats.isFile() && stats.size <= LIMITS.actorFileBytes) {
      const lines = ignoring(["EACCES"], () => readTextFile(real))?.text.split(/\r?\n/) ?? [];
      for (const [index, line] of lines.entries()) {
        if (matches.length > MAX_MATCHES) break;
        if (line.includes(text))
          matches.push(`${relative(folder, real)}:${index + 1}: ${shorten(line, MATCH_CHARACTERS)}`);
      }
    }
  }
  const isCut = matches.length > MAX_MATCHES || performance.now() > deadlineMs;
  const note = isCut ? ["[stopped early; search a smaller folder]"] : [];
  return [...matches.slice(0, MAX_MATCHES), ...note].join("\n") || "[no match]";
}
