// The formats that need a library. A bundle of its own, to keep them off the start-up path.
import Table from "cli-table3";
import { Document, visit } from "yaml";
import { escapeControls } from "../../shared/printable";
import type { Table as Content } from "./view";

const MIN_COLUMN = 12;
/** A space on each side of a cell. */
const PADDING = 2;
const BORDER = 1;

export function toYaml(data: unknown): string {
  const document = new Document(data, { aliasDuplicateObjects: false });
  // The library leaves some controls as they are, and only inside double quotes can they be escaped.
  visit(document, {
    Scalar(_key, node) {
      if (typeof node.value === "string" && escapeControls(node.value, "\n") !== node.value) node.type = "QUOTE_DOUBLE";
    },
  });
  return escapeControls(document.toString(), "\n");
}

export function toBorderedTable(content: Content, terminalWidth: number | undefined): string {
  const { rows, keepsFirstColumn, foldsLastColumn } = content;
  const head = [...content.head];
  const colWidths = head.map(
    (title, column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), title.length) + PADDING,
  );
  const room = terminalWidth || Number.POSITIVE_INFINITY;
  const isTooWide = (): boolean => colWidths.reduce((sum, width) => sum + width + BORDER, BORDER) > room;
  const wraps = isTooWide() ? { colWidths, wordWrap: true, wrapOnWordBoundary: false } : {};
  const folds = foldsLastColumn && isTooWide();
  if (folds) for (const columns of [head, colWidths]) columns.pop();
  const first = keepsFirstColumn ? 1 : 0;
  const widest = (): number => Math.max(...colWidths.slice(first));
  while (isTooWide() && widest() > MIN_COLUMN) colWidths[colWidths.indexOf(widest(), first)] = widest() - 1;
  const table = new Table({ head, style: { head: [], border: [], compact: !folds }, ...wraps });
  for (const row of rows) {
    table.push(row.slice(0, head.length));
    if (folds) table.push([{ colSpan: head.length, content: row.at(-1) }]);
  }
  return table.toString();
}
