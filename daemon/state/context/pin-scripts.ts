// The workspace's files that an operator's command names. A pull or an agent could rewrite them, so a seal pins them.
import { existsSync, readFileSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";
import { isInside } from "../../../shared/location/root";
import { quoteCommand } from "../../../shared/text";
import { findProgram } from "../../base/process/programs";
import { commandsIn } from "../../base/shell/commands";
import { sha256 } from "../../base/support/digest";
import { isFile } from "../../base/support/files";
import { buildNotifierEnvironment, leadsInto } from "./notifier-environment";
import type { PinnedScript } from "./outbox";

/** The command may write to these itself. */
const LOG_FILE = /\.(log|jsonl|ndjson)$/;

/** Finds the files and hashes them. A path stays absolute if the command reaches the file where it lies. */
export function pinScripts(
  command: string | string[],
  root: string,
  callerEnv: Record<string, string>,
): PinnedScript[] {
  const env = buildNotifierEnvironment(callerEnv, [root]);
  const line = typeof command === "string" ? command : quoteCommand(command);
  const paths = commandsIn(line, root, env).flatMap(({ words, readsFrom, program, cwd }) => {
    const named = [...words, ...readsFrom].map(({ text }) => text.replace(/^--?[\w-]+=/, ""));
    // A link on PATH may lead into the workspace.
    const onPath = findProgram(program || "sh", "/", env.PATH) ?? [];
    return named.concat(onPath).flatMap((word) => {
      const path = resolve(cwd, word);
      if (LOG_FILE.test(path) || !leadsInto([root], path)) return [];
      if (isAbsolute(word)) return isFile(path) || !existsSync(path) ? path : [];
      if (!isFile(path)) return [];
      return cwd === root && isInside(root, path) ? relative(root, path) : path;
    });
  });
  return [...new Set(paths)].map((path) => ({ path, sha256: hashScript(readScript(root, path)) }));
}

export function readScript(root: string, path: string): Buffer | undefined {
  return isFile(resolve(root, path)) ? readFileSync(resolve(root, path)) : undefined;
}

export function hashScript(content: Buffer | undefined): string | null {
  return content ? sha256(content) : null;
}
