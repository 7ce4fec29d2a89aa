export interface Patch {
  /** What git's headers say of the file's mode. */
  modes: string[];
  /** From the first hunk on, without carriage returns at their ends. */
  lines: string[];
  /** One for each of `lines`. A hunk's head has no numbers. */
  rows: { before?: number; after?: number; endsInReturn?: boolean }[];
}

/** Numbers the lines of one file's unified diff. */
export function readPatch(text: string): Patch {
  const all = text.split("\n").slice(0, -1);
  const start = all.findIndex((line) => line.startsWith("@@"));
  const [headers, body] = start < 0 ? [all, []] : [all.slice(0, start), all.slice(start)];
  let [before, after] = [0, 0];
  const rows = body.map((line) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) [before, after] = [Number(hunk[1]), Number(hunk[2])];
    return {
      ...(/^[- ]/.test(line) && { before: before++ }),
      ...(/^[+ ]/.test(line) && { after: after++ }),
      endsInReturn: line.endsWith("\r"),
    };
  });
  return {
    modes: headers.filter((line) => /^(old|new) mode |^new file mode (?!100644)/.test(line)),
    lines: body.map((line) => line.replace(/\r$/, "")),
    rows,
  };
}
