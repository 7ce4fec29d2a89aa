import { type ReactNode, useMemo, useState } from "react";
import type { DiffFinding, RunDiff } from "../../../../shared/protocol/runs";
import { Tally } from "../../ui/diff";
import { Icon } from "../../ui/icon";
import { Badge, Path } from "../../ui/parts";
import { FindingCard } from "./finding";
import { type Range, useLinePicker } from "./line-picker";
import { Lines } from "./lines";
import type { Marking } from "./marking";
import { readPatch } from "./patch";
import { isIn, type Place, placeIn } from "./place";

interface Props {
  file: RunDiff["files"][number];
  name: string;
  startsOpen: boolean;
  /** Those in this file. */
  findings: DiffFinding[];
  marking: Marking | undefined;
}

export function ChangedFile(props: Props): ReactNode {
  const { file, name, startsOpen, findings, marking } = props;
  const [chosen, choose] = useState<boolean>();
  const isOpen = chosen ?? (startsOpen || findings.length > 0 || isIn(marking?.place, file));
  function markFile(): void {
    choose(true);
    marking?.begin(placeIn(file));
  }
  return (
    <section className="card file" aria-label={`Changes to ${name}`}>
      <header className="card-head">
        <button type="button" className="fold grow" aria-expanded={isOpen} onClick={() => choose(!isOpen)}>
          <Icon name="right" />
          <Path path={name} />
        </button>
        {findings.length > 0 && <span className="count">{findings.length}</span>}
        {file.status !== "modified" && <Badge tone={file.status === "added" ? "good" : "bad"}>{file.status}</Badge>}
        {file.is_binary ? <Badge>binary</Badge> : <Tally of={file} />}
        {marking && (
          <span className="tools">
            <button
              type="button"
              className="quiet"
              title="Mark the whole file"
              aria-label="Mark the whole file"
              onClick={markFile}
            >
              <Icon name="comment" />
            </button>
          </span>
        )}
      </header>
      {isOpen && <Body {...props} onMark={() => choose(true)} />}
    </section>
  );
}

function Body({ file, findings, marking, onMark }: Props & { onMark(): void }): ReactNode {
  const patch = useMemo(() => readPatch(file.patch), [file.patch]);
  const present = useMemo(() => new Set(patch.rows.map(({ after }) => after)), [patch]);
  const draft = isIn(marking?.place, file) ? marking?.place : undefined;
  const { range, handlers } = useLinePicker(draft && rangeOf(draft), ([start, end]) => {
    onMark();
    marking?.begin(placeIn(file, start, end));
  });
  // Line 0 is the top, where a note also goes whose line has left the diff.
  const notes = new Map<number, ReactNode[]>();
  function put({ line_end }: Place, note: ReactNode): void {
    const line = line_end !== null && present.has(line_end) ? line_end : 0;
    notes.set(line, [...(notes.get(line) ?? []), note]);
  }
  for (const finding of findings) put(finding, <FindingCard key={finding.id} finding={finding} />);
  if (draft) put(draft, marking?.composer);
  const atTop = notes.get(0);
  notes.delete(0);
  const remark = file.is_binary
    ? "This file is binary, or too large to compare."
    : patch.rows.length === 0 && patch.modes.length === 0 && "This file is empty.";
  const flagged = findings.map(rangeOf).filter((lines) => lines !== undefined);
  return (
    <div {...handlers}>
      {atTop && <div className="notes">{atTop}</div>}
      {(remark || patch.modes.length > 0) && <p className="item faint">{remark || patch.modes.join(", ")}</p>}
      <Lines patch={patch} notes={notes} picked={range} flagged={flagged} canPick={marking !== undefined} />
    </div>
  );
}

function rangeOf({ line_start, line_end }: Place): Range | undefined {
  return line_start === null || line_end === null ? undefined : [line_start, line_end];
}
