export type Tone = "good" | "bad" | "warn" | "dim";

export interface Line {
  text: string;
  tone?: Tone | undefined;
  /** What a person at a terminal sees in place of a `text` that is fixed for scripts. */
  rich?: string[] | undefined;
}

export interface Table {
  head: string[];
  rows: string[][];
  /** Fixed column widths for the plain format, which then draws a rule under the head. */
  widths?: number[];
  /** It holds ids to copy, so a narrow terminal wraps only the others. */
  keepsFirstColumn?: boolean;
  /** It holds prose, which a narrow terminal puts on a line of its own, below the others. */
  foldsLastColumn?: boolean;
}

export type Block = string | Line | Table;

/** What a command has to say, in a form that every output format can be made from. */
export interface Report {
  data: unknown;
  /** By default, the data's fields as a table. */
  view?: Block[];
  /** As JSON, it is not indented. */
  isOneLine?: boolean;
  exitCode?: number;
  /** Advice for whoever reads stderr. */
  notes?: string[];
}

export function toned(tone: Tone, text: string): Line {
  return { text, tone };
}

export function indented(lines: readonly string[]): string[] {
  return lines.map((line) => `  ${line}`);
}

export function tableOr(empty: string, head: string[], rows: string[][]): Block {
  return rows.length > 0 ? { head, rows } : empty;
}

export function fieldsTable(data: unknown): Table {
  return { head: ["FIELD", "VALUE"], rows: flatten(data, "") };
}

function flatten(value: unknown, name: string): string[][] {
  const isObject = (item: unknown): item is object => typeof item === "object" && item !== null;
  if (Array.isArray(value) && !value.some(isObject)) return [[name, value.join(", ")]];
  if (!isObject(value)) return [[name, String(value ?? "")]];
  return Object.entries(value).flatMap(([key, item]) => flatten(item, name ? `${name}.${key}` : key));
}
