// The rows of the timeline.
import { type ReactNode, useState } from "react";
import { describeLoss } from "../../../shared/describe-loss";
import type { LossEntry, TimelineEntry } from "../../../shared/protocol/activity";
import type { ChangeDiff } from "../../../shared/protocol/changes";
import { nameSome, plural } from "../../../shared/text";
import {
  describeWork,
  labelEntry,
  listTurnNotes,
  selectWork,
  tallySetbacks,
  type WorkEntry,
} from "../../wording/activity";
import { useResource } from "../api/resource";
import { ChangedFile } from "../runs/changes/file";
import { PART_ROWS } from "../runs/changes/lines";
import { Tally } from "../ui/diff";
import { Icon } from "../ui/icon";
import { useFirst } from "../ui/more";
import { Badge, Failure, Notice, Pending } from "../ui/parts";
import { Time } from "../ui/time";
import { visible } from "../ui/visible";
import { Where } from "../ui/where";
import type { Reversing } from "./reverse-dialog";

const DIFF_REST_MS = 2000;
/** Files start folded once about this many rows are open. */
const OPEN_ROWS = 1000;
const ROWS_AROUND_A_CHANGE = 20;

interface Props {
  onReverse(reversing: Reversing): void;
}

export function LossRow({ loss, onReverse }: Props & { loss: LossEntry }): ReactNode {
  return (
    <li className="item entry">
      <div className="line">
        <State entry={loss} />
        <div className="grow">
          <p>{visible(describeLoss(loss))}</p>
          <div className="meta">
            <Where of={loss} />
            <Time at={loss.at} />
          </div>
        </div>
        {loss.state !== "restored" && (
          <button type="button" className="step" onClick={() => onReverse(loss)}>
            Restore…
          </button>
        )}
      </div>
    </li>
  );
}

/** A turn, a restore or an undo. It opens to show its diff. */
export function WorkRow({ work, onReverse }: Props & { work: WorkEntry }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const turn = work.kind === "turn" ? work : undefined;
  const notes = turn ? listTurnNotes(turn) : [];
  return (
    <li className="item entry">
      <div className="line">
        <State entry={work} />
        <div className="grow">
          <button type="button" className="fold step" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            <span>{visible(describeWork(work))}</span>
            <Icon name="right" />
          </button>
          <div className="meta">
            {turn && <span>{visible(turn.agent)}</span>}
            <Where of={work} />
            <Time at={work.at} />
            {work.files.length > 0 && (
              <span>
                {plural(work.files.length, "file")} <Tally of={work} />
              </span>
            )}
            {turn && tallySetbacks([turn]).map((words) => <span key={words}>{words}</span>)}
          </div>
          {(isOpen ? notes : notes.slice(0, 1)).map(([label, text]) => (
            <p key={label + text} className={isOpen ? "note" : "note cut"}>
              <span className="faint">{label}:</span> {visible(text)}
            </p>
          ))}
        </div>
        {work.files.length > 0 && !work.worktree?.is_removed && (
          <button type="button" className="quiet" onClick={() => onReverse(work)}>
            Undo…
          </button>
        )}
      </div>
      {isOpen && <WorkDiff work={work} />}
    </li>
  );
}

function State({ entry }: { entry: TimelineEntry }): ReactNode {
  const [words, tone] = labelEntry(entry);
  return (
    <span className="state">
      <Badge tone={tone}>{words}</Badge>
    </span>
  );
}

function WorkDiff({ work }: { work: WorkEntry }): ReactNode {
  const query = new URLSearchParams({ ...selectWork(work), turn: `${work.turn}` });
  const { data, error } = useResource<ChangeDiff>(`/api/changes/diff?${query}`, DIFF_REST_MS);
  const [shown, more] = useFirst(data?.files ?? []);
  if (!data) return <Pending error={error} />;
  let rows = 0;
  return (
    <div className="stack">
      <Failure error={error} />
      {data.files.length + data.unsaved.length === 0 && <p className="faint">It left no file changed.</p>}
      {data.unsaved.length > 0 && (
        <Notice tone="warn" title={`There is no copy of ${visible(nameSome(data.unsaved))}`} />
      )}
      {shown.map((file, index) => {
        rows += Math.min(PART_ROWS, file.insertions + file.deletions + ROWS_AROUND_A_CHANGE);
        const shownFile = { ...file, project: "" };
        return (
          <ChangedFile
            key={`${file.path} ${index}`}
            file={shownFile}
            name={file.path}
            startsOpen={rows <= OPEN_ROWS}
            findings={[]}
            marking={undefined}
          />
        );
      })}
      {more}
    </div>
  );
}
