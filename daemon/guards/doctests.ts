// Examples in the documentation of Rust and Python code. Each goes with the item that it shows, and ends with it.

/** The lines that hold an item's documentation. For an item that has none, the empty range where it would go. */
interface Doc {
  start: number;
  end: number;
}

interface Language {
  /** By the item's name under its owners' names. The file's own documentation has the empty name. */
  findDocs(lines: string[]): Map<string, Doc>;
  /** What a line of documentation has besides its text. */
  markup: RegExp;
  example: RegExp;
}

const RUST_ITEM =
  /^\s*(?:pub(?:\([^)]*\))? )?(?:(?:const|async|unsafe|extern(?: "\w+")?) )*((?:fn|struct|enum|union|trait|mod|const|static|type|macro_rules!) \w+|impl\b[^{]*)/;
const PYTHON_ITEM = /^\s*(?:async )?(?:def|class) (\w+)/;
const RUST: Language = { findDocs: findRustDocs, markup: /^\/\/[/!]/, example: /^```.*?^```/gms };
const PYTHON: Language = { findDocs: findPythonDocs, markup: /^r?("""|''')|("""|''')$/g, example: /^>>>.*(\n.+)*/gm };

/** How many of the file's items have examples. */
export function countDoctests(path: string, source: string): number {
  const [language, lines] = [languageOf(path), linesOf(source)];
  return [...language.findDocs(lines).values()].filter((doc) => examplesIn(language, lines, doc) !== "").length;
}

/** Today's text, with the sealed documentation of each item whose examples have changed. */
export function withSealedDoctests(path: string, sealed: string, today: string): string {
  // The file's own examples end with the file.
  if (today.trim() === "") return today;
  const [language, before, lines] = [languageOf(path), linesOf(sealed), linesOf(today)];
  const sealedDocs = language.findDocs(before);
  let hasChanged = false;
  // From the end, so that the ranges still to come stay true.
  for (const [item, doc] of [...language.findDocs(lines)].reverse()) {
    const was = sealedDocs.get(item);
    const examples = was && examplesIn(language, before, was);
    if (!was || !examples || examples === examplesIn(language, lines, doc)) continue;
    const restored = indentOf(lines[doc.start]) + before.slice(was.start, was.end).join("\n").trimStart();
    lines.splice(doc.start, doc.end - doc.start, restored);
    hasChanged = true;
  }
  return hasChanged ? lines.join("\n") : today;
}

function linesOf(source: string): string[] {
  return source.replace(/^\ufeff/, "").split("\n");
}

function languageOf(path: string): Language {
  return path.endsWith(".rs") ? RUST : PYTHON;
}

function examplesIn({ markup, example }: Language, lines: string[], { start, end }: Doc): string {
  const text = lines.slice(start, end).map((line) => line.trim().replace(markup, "").trim());
  return text.join("\n").match(example)?.join("\n") ?? "";
}

function findRustDocs(lines: string[]): Map<string, Doc> {
  const isOfFile = (line: string): boolean => line.startsWith("//!");
  const outline = new Outline({
    start: Math.max(lines.findIndex(isOfFile), 0),
    end: lines.findLastIndex(isOfFile) + 1,
  });
  let doc: Doc | undefined;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at] ?? "";
    if (/^\s*\/\/\//.test(line)) doc = { start: doc?.start ?? at, end: at + 1 };
    else if (/^\s*#\[/.test(line)) at = lastLineOf(lines, at);
    else if (!/^\s*(\/\/|$)/.test(line)) {
      const name = RUST_ITEM.exec(line)?.[1];
      if (name) outline.add(line, name.trim(), doc ?? { start: at, end: at });
      doc = undefined;
    }
  }
  return outline.docs;
}

function findPythonDocs(lines: string[]): Map<string, Doc> {
  const ofFile = docstringFrom(lines, 0);
  const outline = new Outline(ofFile);
  for (let at = ofFile.end; at < lines.length; at++) {
    const line = lines[at] ?? "";
    const name = PYTHON_ITEM.exec(line)?.[1];
    if (!name) continue;
    at = lastLineOf(lines, at);
    if (!/:\s*(#.*)?\r?$/.test(lines[at] ?? "")) continue;
    const doc = docstringFrom(lines, at + 1);
    outline.add(line, name, doc);
    at = doc.end - 1;
  }
  return outline.docs;
}

function docstringFrom(lines: string[], from: number): Doc {
  let start = from;
  while (start < lines.length && /^\s*(#|$)/.test(lines[start] ?? "")) start++;
  const [opening, quotes] = /^\s*[ru]?("""|''')/i.exec(lines[start] ?? "") ?? [];
  if (!opening || !quotes) return { start, end: start };
  let last = start;
  while (last < lines.length && !lines[last]?.includes(quotes, last === start ? opening.length : 0)) last++;
  return { start, end: last + 1 };
}

/** The line on which the brackets that open on this one are closed. */
function lastLineOf(lines: string[], first: number): number {
  let depth = 0;
  for (let at = first; at < lines.length; at++) {
    for (const [token] of (lines[at] ?? "").matchAll(/[()[\]]|"[^"]*"|'[^']*'|#(?!\[).*/g)) {
      if (token === "(" || token === "[") depth++;
      else if (token === ")" || token === "]") depth--;
    }
    if (depth <= 0) return at;
  }
  return lines.length;
}

function indentOf(line = ""): string {
  return /^[ \t]*/.exec(line)?.[0] ?? "";
}

/** Names items by their nesting, as indentation shows it. */
class Outline {
  readonly docs = new Map<string, Doc>();
  private readonly owners: { depth: number; path: string }[] = [];
  private readonly uses = new Map<string, number>();

  constructor(ofFile: Doc) {
    this.docs.set("", ofFile);
  }

  add(line: string, name: string, doc: Doc): void {
    const depth = indentOf(line).length;
    while ((this.owners.at(-1)?.depth ?? -1) >= depth) this.owners.pop();
    const path = `${this.owners.at(-1)?.path ?? ""}/${name}`;
    this.owners.push({ depth, path });
    // A name may come twice, as for two platforms, or for a property and its setter.
    const use = (this.uses.get(path) ?? 0) + 1;
    this.uses.set(path, use);
    this.docs.set(`${path} ${use}`, doc);
  }
}
