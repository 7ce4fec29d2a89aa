import { Fragment, memo, type ReactNode, useState } from "react";
import { plural } from "../../../../shared/text";
import { markWords } from "../../ui/diff";
import type { Range } from "./line-picker";
import type { Patch } from "./patch";

/** A long patch is shown this many rows at a time. */
export const PART_ROWS = 500;
const KINDS: Record<string, string> = { "+": "added", "-": "removed" };

interface Props {
  patch: Patch;
  /** What stands under a line of the new side. The part that holds the line is always shown. */
  notes: Map<number, ReactNode>;
  picked: Range | undefined;
  flagged: Range[];
  canPick: boolean;
}

export function Lines({ patch, notes, picked, flagged, canPick }: Props): ReactNode {
  const [asked, setAsked] = useState([0]);
  const { rows } = patch;
  const noted = rows.flatMap(({ after }, index) => (after && notes.has(after) ? index - (index % PART_ROWS) : []));
  const starts = [...new Set([...asked, ...noted])].filter((start) => start < rows.length).sort((a, b) => a - b);
  const tabStop = rows.findIndex(({ after }) => after);

  function rowAt(index: number): ReactNode {
    const line = rows[index]?.after ?? 0;
    const covers = ([start, end]: Range): boolean => start <= line && line <= end;
    const mark = picked && covers(picked) ? "picked" : flagged.some(covers) ? "flagged" : "";
    return (
      <Fragment key={index}>
        <Row patch={patch} index={index} mark={mark} canPick={canPick} isTabStop={index === tabStop} />
        {notes.has(line) && <aside className="notes">{notes.get(line)}</aside>}
      </Fragment>
    );
  }
  return starts.map((start, nth) => {
    const end = Math.min(start + PART_ROWS, rows.length);
    const hidden = (starts[nth + 1] ?? rows.length) - end;
    const rest = Array.from({ length: Math.ceil(hidden / PART_ROWS) }, (_, part) => end + part * PART_ROWS);
    return (
      <Fragment key={start}>
        <div className={end - start === PART_ROWS ? "diff part full" : "diff part"}>
          {Array.from({ length: end - start }, (_, offset) => rowAt(start + offset))}
        </div>
        {hidden > 0 && (
          <div className="more">
            <span className="faint">{plural(hidden, "more line")}</span>
            {hidden > PART_ROWS && (
              <button type="button" onClick={() => setAsked([...starts, end])}>
                Show {PART_ROWS}
              </button>
            )}
            <button type="button" onClick={() => setAsked([...starts, ...rest])}>
              Show all
            </button>
          </div>
        )}
      </Fragment>
    );
  });
}

interface RowProps {
  patch: Patch;
  index: number;
  mark: string;
  canPick: boolean;
  isTabStop: boolean;
}

const Row = memo(function Row({ patch: { lines, rows }, index, mark, canPick, isTabStop }: RowProps): ReactNode {
  const { before, after, endsInReturn } = rows[index] ?? {};
  const sign = lines[index]?.charAt(0) ?? "";
  if (!before && !after) return <div className="hunk">{lines[index]}</div>;
  return (
    <div className={`row ${KINDS[sign] ?? ""} ${mark}`}>
      <span className="number">{before}</span>
      {canPick && after ? (
        <button
          type="button"
          className="number"
          data-line={after}
          tabIndex={isTabStop ? 0 : -1}
          aria-label={`Mark line ${after}`}
        >
          {after}
        </button>
      ) : (
        <span className="number">{after}</span>
      )}
      <span className="sign">{sign}</span>
      <span className={endsInReturn ? "text return" : "text"}>{markWords(lines, index)}</span>
    </div>
  );
});
