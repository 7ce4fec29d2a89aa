import type { Report } from "./model";

export interface Token {
  column: number;
  key?: string;
  value: string;
  quoted: boolean;
}

/** A comment, a tab, or `key=` with a quoted or bare value. The `//` of an address starts no comment. */
const TOKEN = /(\/\/.*)|(\t)|(?=\S)(?:([A-Za-z][\w-]*)=)?(?:"((?:[^"\\]|\\.?)*)("?)|((?::\/\/|(?!\/\/)[^\s"])*))/gs;

export function tokenize(line: string, report: Report): Token[] {
  const tokens: Token[] = [];
  let firstTab: number | undefined;
  for (const match of line.matchAll(TOKEN)) {
    const [, comment, tab, key, quoted, closing, word] = match;
    const column = match.index + 1;
    if (comment) break;
    if (tab) {
      firstTab ??= column;
      continue;
    }
    if (closing === "") report(column, 'this text has no closing quote; end it with " on the same line');
    tokens.push({
      column,
      key,
      value: quoted?.replace(/\\(["\\nt])/g, unescaped) ?? word ?? "",
      quoted: quoted !== undefined,
    });
  }
  if (firstTab !== undefined && firstTab < (tokens.at(-1)?.column ?? 0))
    report(firstTab, "a tab is not allowed; use spaces, two for each level");
  return tokens;
}

function unescaped(_escape: string, letter: string): string {
  return { n: "\n", t: " " }[letter] ?? letter;
}
