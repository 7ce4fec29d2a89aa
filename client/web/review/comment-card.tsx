import { type ReactNode, useState } from "react";
import type { Comment } from "../../../shared/protocol/review";
import { shorten } from "../../../shared/text";
import { change, useAction } from "../api/action";
import { planRoute } from "../api/request";
import { stored } from "../api/stored";
import { Composer } from "../ui/composer";
import { Badge, Failure } from "../ui/parts";
import { Time } from "../ui/time";

export function CommentCard({ comment }: { comment: Comment }): ReactNode {
  const { id, plan_id, body, selected_text, line, submitted_at, created_at } = comment;
  const draftKey = `${plan_id}:edit:${id}`;
  const [isEditing, setEditing] = useState(() => stored(draftKey).get() !== null);
  const { run, isBusy, error } = useAction();
  const route = planRoute(plan_id, "comments", id);
  return (
    <article className="comment" id={`comment-${id}`} tabIndex={-1}>
      <div className="line">
        <Badge tone={submitted_at ? "neutral" : "warn"}>{submitted_at ? "Sent" : "Draft"}</Badge>
        <div className="meta grow">
          <span>{selected_text ? `line ${line}` : "general"}</span>
          <Time at={submitted_at ?? created_at} />
        </div>
        {!submitted_at && !isEditing && (
          <span className="tools">
            <button type="button" className="quiet" onClick={() => setEditing(true)}>
              Edit
            </button>
            <button
              type="button"
              className="quiet"
              disabled={isBusy}
              onClick={() => run(() => change("DELETE", route))}
            >
              Delete
            </button>
          </span>
        )}
      </div>
      {selected_text && <Quote text={selected_text} target={`comment-${id}`} />}
      {isEditing && !submitted_at ? (
        <Composer
          draftKey={draftKey}
          label="Edit the comment"
          verb="Save"
          initial={body}
          takesFocus
          onSend={(text) => change("PATCH", route, { body: text })}
          onClose={() => setEditing(false)}
        />
      ) : (
        <p className="lines">{body}</p>
      )}
      <Failure error={error} />
    </article>
  );
}

/** What a comment is about. It leads to that place in the plan. */
export function Quote({ text, target }: { text: string; target: string }): ReactNode {
  function show(): void {
    const marked = document.querySelector<HTMLElement>(`[data-comments~="${CSS.escape(target)}"]`);
    marked?.scrollIntoView({ block: "center" });
    marked?.focus({ preventScroll: true });
  }
  return (
    <button type="button" className="quote" title="Show in the plan" onClick={show}>
      <span>{shorten(text, 400)}</span>
    </button>
  );
}
