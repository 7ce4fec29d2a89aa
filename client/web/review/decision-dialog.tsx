import { type ReactNode, use, useState } from "react";
import type { ReviewView } from "../../../shared/protocol/review";
import { plural } from "../../../shared/text";
import { useStored } from "../api/stored";
import { CheckList } from "../proof/steps";
import { Dialog } from "../ui/dialog";
import { isSendKey } from "../ui/keys";
import { Notice, Path } from "../ui/parts";
import { visible } from "../ui/visible";
import { Consequences, Terms } from "./checks";
import { HasRun } from "./reading";
import { typedComments, type Unsent } from "./unsent";

/** By the last part of each one's route. */
export const VERBS = { approve: "Approve", "request-changes": "Request changes", reject: "Reject", reopen: "Reopen" };
export type Choice = keyof typeof VERBS;

interface Props {
  view: ReviewView;
  choice: Choice;
  unsent: Unsent;
  onDecide(choice: Choice, fields: object, onDecided: () => void): void;
  onClose(): void;
}

/** Says what a decision will do, before it is made. For an approval, that is every command that will run. */
export function DecisionDialog({ view, choice, unsent, onDecide, onClose }: Props): ReactNode {
  const { plan, revision, comments } = view;
  const [note, setNote] = useStored<string>(`${plan.id}:note:${choice}`);
  const [cleanup, setCleanup] = useState(false);
  const hasRun = use(HasRun);
  const typed = typedComments(plan.id, revision.revision, unsent);
  const added = typed.filter((comment) => choice === "request-changes" && comment.revision === revision.revision);
  const drafts = comments.filter(({ submitted_at }) => !submitted_at).length + added.length;
  const halfWritten = typed.length - added.length;
  const title = `${VERBS[choice]}${choice === "request-changes" ? " to" : ""} revision ${revision.revision}`;
  function decide(): void {
    onDecide(choice, { note: note?.trim() || undefined, ...(choice === "approve" && { cleanup }) }, () =>
      setNote(null),
    );
  }
  return (
    <Dialog label={title} onClose={onClose} onKeyDown={(event) => isSendKey(event) && decide()}>
      <h2>{title}</h2>
      <div className="sheet-body">
        {choice === "approve" && <WhatIsSealed view={view} />}
        {choice === "request-changes" && (
          <WhatIsSent drafts={drafts} added={added.length} hasNote={Boolean(note?.trim())} />
        )}
        {choice === "request-changes" && hasRun && (
          <p>
            The strategy actor plans again when you next run <code>plan-auditor plan execute</code>.
          </p>
        )}
        {choice === "reject" && (
          <p>{hasRun ? "The run cannot go on." : "The agent must not implement this plan."} You can reopen it later.</p>
        )}
        {choice === "reopen" && <p>The plan goes back to the queue, where you can approve it.</p>}
        {drafts > 0 && (choice === "approve" || choice === "reject") && (
          <Notice tone="warn" title={`${plural(drafts, "draft comment")} will stay unsent`}>
            Only a request for changes sends drafts.
          </Notice>
        )}
        {halfWritten > 0 && choice !== "reopen" && (
          <Notice tone="warn" title={`${plural(halfWritten, "half-written comment")} will not be sent`}>
            Cancel to finish writing first.
          </Notice>
        )}
        <textarea
          aria-label="Note to the agent"
          placeholder="Note to the agent (optional)"
          rows={2}
          data-autofocus
          value={note ?? ""}
          onChange={({ target }) => setNote(target.value || null)}
        />
        {choice === "approve" && !hasRun && (
          <label className="option">
            <input type="checkbox" checked={cleanup} onChange={({ target }) => setCleanup(target.checked)} />
            <span className="grow">
              <strong>Clean up plan files after implementation</strong>
              <span className="faint">
                Removes <Path path={plan.source_bundle_path} />
              </span>
            </span>
          </label>
        )}
        <div className="actions">
          <button type="button" className="quiet" onClick={onClose}>
            Cancel
          </button>
          <button type="button" className={choice === "reject" ? "danger" : "primary"} onClick={decide}>
            {VERBS[choice]}
          </button>
        </div>
      </div>
    </Dialog>
  );
}

function WhatIsSent({ drafts, added, hasNote }: { drafts: number; added: number; hasNote: boolean }): ReactNode {
  if (drafts === 0 && !hasNote)
    return (
      <Notice tone="warn" title="The agent gets nothing to go on">
        You have no comment and no note. Say below what should change.
      </Notice>
    );
  return (
    <p>
      The agent gets your {drafts > 0 ? plural(drafts, "comment") : "note"}, and is asked for a new revision.
      {added > 0 && ` That includes ${added} that you typed and did not add.`}
    </p>
  );
}

function WhatIsSealed({ view: { checks } }: { view: ReviewView }): ReactNode {
  return (
    <>
      <Consequences checks={checks} />
      {checks?.steps.map(({ id, title, checks }) => (
        <div key={id} className="stack">
          <h3>
            {id}. {visible(title)}
          </h3>
          <CheckList checks={checks} />
        </div>
      ))}
      <Terms checks={checks} />
    </>
  );
}
