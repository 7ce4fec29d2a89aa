import { diffWordsWithSpace, structuredPatch } from "diff";
import { type ReactNode, useMemo } from "react";
import { visible } from "./visible";

const KINDS: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };
const GIVE_UP_MS = 2000;
const MAX_WORD_EDITS = 12;

/** One file's changes. */
export function FileDiff({ name, before, after }: { name: string; before: string; after: string }): ReactNode {
  const lines = useMemo(() => unifiedLines(before, after), [before, after]);
  const count = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return (
    <section className="card" aria-label={`Changes to ${name}`}>
      <header className="card-head">
        <code className="grow">{name}</code>
        {lines.length === 0 ? (
          <span className="faint">No changes</span>
        ) : (
          <Tally of={{ insertions: count("+"), deletions: count("-") }} />
        )}
      </header>
      {lines.length > 0 && <DiffLines lines={lines} />}
    </section>
  );
}

export function Tally({ of }: { of: { insertions: number; deletions: number } }): ReactNode {
  return (
    <span className="tally">
      <span className="good">+{of.insertions}</span> <span className="bad">−{of.deletions}</span>
    </span>
  );
}

/** The lines of a unified diff. */
export function DiffLines({ lines }: { lines: string[] }): ReactNode {
  let [oldLine, newLine] = [0, 0];
  const rows = lines.map((line, index) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [oldLine, newLine] = [Number(hunk[1]), Number(hunk[2])];
    if (!/^[-+ ]/.test(line) || isFileHeader(lines, index))
      return (
        <div key={index} className="hunk">
          {visible(line)}
        </div>
      );
    const sign = line.charAt(0);
    return (
      <div key={index} className={KINDS[sign]}>
        <span className="number">{sign !== "+" && oldLine++}</span>
        <span className="number">{sign !== "-" && newLine++}</span>
        <span className="sign">{sign}</span>
        <span>{markWords(lines, index)}</span>
      </div>
    );
  });
  return <div className="diff">{rows}</div>;
}

function isFileHeader(lines: string[], index: number): boolean {
  const startsAt = (at: number): boolean =>
    ["--- ", "+++ ", "@@"].every((start, n) => lines[at + n]?.startsWith(start));
  return startsAt(index) || startsAt(index - 1);
}

/** Where one line replaces another and is much like it, marks the words that differ. */
export function markWords(lines: string[], index: number): ReactNode {
  const textAt = (at: number): string => visible(lines[at]?.slice(1) ?? "");
  const isAdded = lines[index]?.startsWith("+");
  const first = isAdded ? index - 1 : index;
  const signs = [-1, 0, 1, 2].map((by) => lines[first + by]?.charAt(0) ?? " ").join("");
  const changes =
    /^[^-]-\+[^+]$/.test(signs) &&
    diffWordsWithSpace(textAt(first), textAt(first + 1), { maxEditLength: MAX_WORD_EDITS });
  if (!changes) return textAt(index);
  return changes
    .filter(({ added, removed }) => !(isAdded ? removed : added))
    .map(({ value, added, removed }, n) => (added || removed ? <mark key={n}>{value}</mark> : value));
}

function unifiedLines(before: string, after: string): string[] {
  const patch = structuredPatch("", "", before, after, "", "", { context: 3, timeout: GIVE_UP_MS });
  const signed = (sign: string, text: string): string[] => text.split("\n").map((line) => sign + line);
  if (!patch) return ["@@ -1 +1 @@", ...signed("-", before), ...signed("+", after)];
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) => [
    `@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`,
    ...lines.filter((line) => !line.startsWith("\\")),
  ]);
}
