// Our server's entry in a JSON or a TOML file. All else in the file keeps its bytes.
import { isDeepStrictEqual } from "node:util";
import { getNodeValue } from "jsonc-parser";
import { parse, stringify, TomlError } from "smol-toml";
import { ignoring } from "../../../shared/errors";
import { type McpPlace, SERVER_NAME } from "./mcp-entries";
import { parseSettings } from "./parse-settings";
import { unusable } from "./settings-file";

type Table = Record<string, unknown>;

/** Each function throws a UserError for a file that it cannot edit. */
export interface McpFormat {
  /** Undefined if the file has no table of servers. */
  readServers(place: McpPlace, text: string): Table | undefined;
  withEntry(place: McpPlace, text: string): string;
  /** `keepsTable`: the table of servers stays, even if it is empty. */
  withoutEntry(place: McpPlace, text: string, keepsTable: boolean): string;
}

export function formatOf({ path }: McpPlace): McpFormat {
  return path.endsWith(".toml") ? TOML_FORMAT : JSON_FORMAT;
}

const JSON_FORMAT: McpFormat = {
  readServers({ path, table }, text) {
    const node = parseSettings({ path, text }, []).node([table]);
    if (node && node.type !== "object") throw unusable(path, `"${table}" is not an object`, "Make it one.");
    return node && toPlain(getNodeValue(node));
  },
  withEntry({ path, table, entry }, text) {
    const json = parseSettings({ path, text }, []);
    if (!json.node([table])) json.append([], {}, table);
    if (json.node([table, SERVER_NAME])) json.replace([table, SERVER_NAME], entry);
    else json.append([table], entry, SERVER_NAME);
    return json.text;
  },
  withoutEntry({ path, table }, text, keepsTable) {
    const json = parseSettings({ path, text }, []);
    json.remove([table, SERVER_NAME]);
    if (!keepsTable && json.isEmpty([table])) json.remove([table]);
    return json.text;
  },
};

/** One of our tables, with the line break before it, up to its last line that is neither blank nor a comment. */
const OUR_TABLE =
  /(?:\r?\n|^)[ \t]*\[\s*mcp_servers\s*\.\s*["']?plan-auditor["']?\s*[.\]].*(?:(?:\r?\n[ \t]*(?:#.*)?)*\r?\n[ \t]*[^\s#[].*)*/g;

const TOML_FORMAT: McpFormat = {
  readServers: (place, text) => parseToml(place, text)[place.table] as Table | undefined,
  withEntry(place, text) {
    const eol = text.includes("\r\n") ? "\r\n" : "\n";
    const block = stringify({ [place.table]: { [SERVER_NAME]: place.entry } }).trim();
    return checked(place, text, cutOurTables(text) + `\n${block}\n`.replaceAll("\n", eol), place.entry);
  },
  withoutEntry: (place, text) => checked(place, text, cutOurTables(text), undefined),
};

/** What was appended ends in a line break of its own. */
function cutOurTables(text: string): string {
  const atEnd = [...text.matchAll(OUR_TABLE)].find(({ index, 0: table }) =>
    /^\r?\n$/.test(text.slice(index + table.length)),
  );
  return (atEnd ? text.slice(0, atEnd.index) : text).replace(OUR_TABLE, "");
}

/** No library edits TOML in place, so the edit is made on the text, and parsing shows that it changed nothing else. */
function checked(place: McpPlace, before: string, after: string, entry: Table | undefined): string {
  const split = (text: string): unknown[] => {
    const { [place.table]: servers, ...rest } = parseToml(place, text);
    const { [SERVER_NAME]: ours, ...others } = (servers ?? {}) as Table;
    return [rest, others, ours];
  };
  const [rest, others] = split(before);
  if (
    isDeepStrictEqual(
      ignoring(["invalid_settings"], () => split(after)),
      [rest, others, entry],
    )
  )
    return after;
  const fix = `Give each server a table of its own, as in [${place.table}.NAME].`;
  throw unusable(place.path, `${place.table} is written in a way that cannot be edited`, fix);
}

function parseToml({ path }: McpPlace, text: string): Table {
  try {
    return toPlain(parse(text.replace(/^\uFEFF/, "")));
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    throw unusable(`${path}:${error.line}`, `invalid TOML at column ${error.column}`, "Correct the text there.");
  }
}

/** The parsers make objects without a prototype, which compare as unequal to ours. */
function toPlain(value: unknown): Table {
  return JSON.parse(JSON.stringify(value));
}
