import type { ReactNode } from "react";
import type { Comment, ReviewView } from "../../../shared/protocol/review";
import { plural } from "../../../shared/text";
import { change } from "../api/action";
import { planRoute } from "../api/request";

import { Composer } from "../ui/composer";
import { Section } from "../ui/parts";
import { CommentCard, Quote } from "./comment-card";
import { feedbackKey, type Unsent, type UnsentComment } from "./unsent";

interface Props {
  view: ReviewView;
  /** The revision whose text is on the page. */
  shown: number;
  unsent: Unsent;
  canComment: boolean;
  onRead(revision: number): void;
}

export function Comments({ view, shown, unsent, canComment, onRead }: Props): ReactNode {
  const of = (revision: number): Comment[] => view.comments.filter((comment) => comment.revision === revision);
  const others = [...new Set(view.comments.map(({ revision }) => revision))].filter((revision) => revision !== shown);
  const own = of(shown).sort(
    (a, b) => (a.selection_start ?? Number.MAX_VALUE) - (b.selection_start ?? Number.MAX_VALUE),
  );
  return (
    <Section title="Comments" count={own.length}>
      {own.length + unsent.comments.length === 0 && (
        <p className="faint">
          {canComment
            ? "Select any text to comment on it. Comments stay drafts until you request changes."
            : "No comments on this revision."}
        </p>
      )}
      {own.map((comment) => (
        <CommentCard key={comment.id} comment={comment} />
      ))}
      {unsent.comments.map((comment) => (
        <NewComment key={comment.key} view={view} comment={comment} unsent={unsent} />
      ))}
      {canComment && (
        <Composer
          draftKey={feedbackKey(view.plan.id)}
          label="General feedback"
          placeholder="General feedback on the plan…"
          verb="Add feedback"
          onSend={(body) => post(view, { revision: shown, body })}
        />
      )}
      {others.reverse().map((revision) => (
        <details key={revision} className="folded">
          <summary>
            {plural(of(revision).length, "comment")} on revision {revision}
          </summary>
          <div className="stack">
            {of(revision).map((comment) => (
              <CommentCard key={comment.id} comment={comment} />
            ))}
            <button type="button" onClick={() => onRead(revision)}>
              Read them in revision {revision}
            </button>
          </div>
        </details>
      ))}
    </Section>
  );
}

function NewComment({
  view,
  comment,
  unsent,
}: {
  view: ReviewView;
  comment: UnsentComment;
  unsent: Unsent;
}): ReactNode {
  const { key, revision, ...selection } = comment;
  return (
    <div className={key === unsent.focused ? "comment writing raised" : "comment writing"} id={key} tabIndex={-1}>
      <Quote text={selection.selected_text} target={key} />
      {revision !== view.revision.revision && <p className="faint">On revision {revision}</p>}
      <Composer
        draftKey={key}
        label="Comment"
        placeholder="Leave a comment…"
        verb="Add comment"
        takesFocus={key === unsent.focused}
        onSend={(body) => post(view, { ...selection, revision, body })}
        onClose={() => unsent.drop(key)}
      />
    </div>
  );
}

function post({ plan }: ReviewView, comment: { revision: number; body: string }): Promise<unknown> {
  return change("POST", planRoute(plan.id, "comments"), comment);
}
