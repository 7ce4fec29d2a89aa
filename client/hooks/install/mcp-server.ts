// Registers our MCP server in a host's user-level settings, and takes it out again.
import { isDeepStrictEqual } from "node:util";
import type { Host } from "../../../shared/choices";
import { ignoring } from "../../../shared/errors";
import { LAUNCHER_NAME } from "../../../shared/hook-launcher";
import type { Keeper } from "../../../shared/keeper";
import { type Environment, realPathOfFuture, stateHome } from "../../../shared/location/home";
import { tryJson } from "../../../shared/loose";
import { type FilePlace, noteEarlierFile, readEarlierFile } from "./earlier-file";
import { keepingEdits } from "./keep-edits";
import { locateMcpEntry, type McpPlace, SERVER_NAME } from "./mcp-entries";
import { formatOf } from "./mcp-formats";
import { isLink, readSettingsFile, removeSettingsFile, writeSettingsFile } from "./settings-file";

/** Hosts keep their tokens in some of these files. */
const PRIVATE_MODE = 0o600;

export interface McpRegistration {
  place: McpPlace;
  text: string | undefined;
  hasTable: boolean;
  /** The entry of our server's name. */
  found: Record<string, unknown> | undefined;
  /** It is one that we wrote, and not the person's own. */
  isOurs: boolean;
}

/** What the file was like before our entry. */
interface Earlier {
  hasTable: boolean;
  /** Its text, if it held nothing. */
  blank?: string | undefined;
}

export function readMcpRegistration(host: Host, env: Environment): McpRegistration {
  const place = locateMcpEntry(host, env);
  const { text } = readSettingsFile(place.path);
  const servers = formatOf(place).readServers(place, text ?? "");
  const found = servers?.[SERVER_NAME] as McpRegistration["found"];
  const isOurs = JSON.stringify(found ?? "").includes(`/${LAUNCHER_NAME}","mcp","--user"`);
  return { place, text, hasTable: servers !== undefined, found, isOurs };
}

/** An entry of the person's stays, and so does what they have set in ours. Returns whether the file changed. */
export function registerMcpServer(host: Host, env: Environment, keeper: Keeper): boolean {
  const { place, text, hasTable, found, isOurs } = readMcpRegistration(host, env);
  const { command, args } = place.entry;
  const entry = { ...place.entry, ...found, command, ...(args !== undefined && { args }) };
  if (found && (!isOurs || isDeepStrictEqual(found, entry))) return false;
  const edited = formatOf(place).withEntry({ ...place, entry }, text ?? "");
  const earlier: Earlier = { hasTable, blank: isBare(text ?? "") ? text : undefined };
  if (!found) noteEarlierFile(toNotePlace(place, env), text === undefined ? undefined : JSON.stringify(earlier));
  keepingEdits(keeper, realPathOfFuture(place.path), found !== undefined, () =>
    writeSettingsFile(place.path, edited, text === undefined ? PRIVATE_MODE : undefined),
  );
  return true;
}

/** Returns the file, if it changed. */
export function unregisterMcpServer(host: Host, env: Environment, keeper: Keeper): string[] {
  // Settings that do not even mention us need not be valid.
  const mention = ignoring(["invalid_settings"], () => readSettingsFile(locateMcpEntry(host, env).path).text);
  if (!mention?.includes(LAUNCHER_NAME)) return [];
  const { place, text = "", found, isOurs } = readMcpRegistration(host, env);
  if (!isOurs) return [];
  const earlier = tryJson(readEarlierFile(toNotePlace(place, env)) ?? "") as Earlier | undefined;
  const rest = formatOf(place).withoutEntry(place, text, earlier?.hasTable ?? false);
  keepingEdits(keeper, realPathOfFuture(place.path), !isDeepStrictEqual(found, place.entry), () => {
    if (isBare(rest) && !earlier && !isLink(place.path)) removeSettingsFile(place.path);
    else writeSettingsFile(place.path, isBare(rest) ? (earlier?.blank ?? rest) : rest);
  });
  return [place.path];
}

function isBare(text: string): boolean {
  return /^\s*(\{\s*\})?\s*$/.test(text);
}

/** Gemini has its hooks in the same file, and they have a note of their own. */
function toNotePlace({ path }: McpPlace, env: Environment): FilePlace {
  return { path: `${path}#mcp`, home: stateHome(env) };
}
