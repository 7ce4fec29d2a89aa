import { type ReactNode, useEffect, useState } from "react";
import type { TimelineEntry } from "../../../shared/protocol/activity";
import type { Reversal } from "../../../shared/protocol/changes";
import { describeReversal, selectLoss, selectWork, WRITE_VERBS } from "../../wording/activity";
import { change, useAction } from "../api/action";
import { request } from "../api/request";
import type { Loaded } from "../api/resource";
import { Command } from "../ui/command";
import { Dialog } from "../ui/dialog";
import { Tally } from "../ui/diff";
import { useFirst } from "../ui/more";
import { Badge, Failure, Path, Pending } from "../ui/parts";
import { visible } from "../ui/visible";

/** A loss to restore, or anything else to undo. */
export type Reversing = TimelineEntry;

/** Shows what would be written, and writes exactly that. */
export function ReverseDialog({ reversing, onClose }: { reversing: Reversing; onClose(): void }): ReactNode {
  const { verb, question, subject, nothing } = describeReversal(reversing);
  const [{ data, error }, setPreview] = useState<Loaded<Reversal>>({});
  const action = useAction();
  const [shown, more] = useFirst(data?.files ?? []);
  useEffect(() => void loadPreview(reversing).then(setPreview), [reversing]);

  async function confirm(): Promise<void> {
    const [route, params] = toRequest(reversing);
    try {
      await change("POST", route, { ...params, expected: data?.preview });
      onClose();
    } catch (failure) {
      // The files may have changed since the person was asked.
      setPreview(await loadPreview(reversing));
      throw failure;
    }
  }
  return (
    <Dialog label={question} onClose={onClose}>
      <h2>{question}</h2>
      <div className="sheet-body">
        <p>{visible(subject)}</p>
        {data ? <Failure error={action.error} /> : <Pending error={error} />}
        {data?.files.length === 0 && <p className="faint">{nothing}</p>}
        {shown.length > 0 && (
          <ul className="card">
            {shown.map((file) => (
              <li key={file.path} className="item line">
                <span className="faint">{WRITE_VERBS[file.status]}</span>
                <span className="grow">
                  <Path path={file.path} />
                </span>
                {file.is_binary ? <Badge>binary</Badge> : <Tally of={file} />}
              </li>
            ))}
          </ul>
        )}
        {more}
        {shown.length > 0 && <p className="faint">This joins the timeline, where you can undo it.</p>}
        {error && reversing.kind === "loss" && reversing.was_left && (
          <Command text={`${reversing.restore} --into FOLDER`} />
        )}
        <div className="actions">
          <button type="button" className="quiet" data-autofocus onClick={onClose}>
            Cancel
          </button>
          <button
            type="button"
            className="primary"
            disabled={shown.length === 0 || action.isBusy}
            onClick={() => action.run(confirm)}
          >
            {verb}
          </button>
        </div>
      </div>
    </Dialog>
  );
}

function loadPreview(reversing: Reversing): Promise<Loaded<Reversal>> {
  const [route, params] = toRequest(reversing);
  return request<Reversal>("POST", route, { ...params, dry_run: true }).then(
    (data) => ({ data }),
    (error) => ({ error }),
  );
}

function toRequest(entry: Reversing): [route: string, params: object] {
  return entry.kind === "loss" ? ["/api/changes/restore", selectLoss(entry)] : ["/api/changes/undo", selectWork(entry)];
}
