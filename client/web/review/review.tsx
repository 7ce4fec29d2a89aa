import { type ReactNode, use, useState } from "react";
import type { ReviewView, Revision } from "../../../shared/protocol/review";
import { isInQueue } from "../../../shared/protocol/review";
import { planRoute } from "../api/request";
import { useResource } from "../api/resource";
import { Page } from "../ui/page";
import { Notice, Pending } from "../ui/parts";
import { visible } from "../ui/visible";
import { useAnswers } from "./answers";
import { Changes } from "./changes";
import { Checks } from "./checks";
import { Comments } from "./comments";
import { Conversation } from "./conversation";
import { DecisionBar } from "./decision-bar";
import { PlanDocument } from "./document";
import { DecisionNote, Header, type Tab, Toolbar } from "./header";
import { Origins } from "./origins";
import { Questions } from "./questions";
import { HasRun, isSuperseded, useReading } from "./reading";
import { useUnsent } from "./unsent";

/** A submitted plan, and everything that a person can do with it. */
export function Review({ latest }: { latest: ReviewView }): ReactNode {
  const { view, moveOn } = useReading(latest);
  const hasRun = use(HasRun);
  const [tab, setTab] = useState<Tab>("plan");
  const [earlier, setEarlier] = useState<number>();
  const revisions = useResource<Revision[]>(tab === "changes" || earlier ? planRoute(view.plan.id, "revisions") : null);
  const answers = useAnswers(view);
  const unsent = useUnsent(view.plan.id);
  const [reading, newest] = [view.revision.revision, latest.revision.revision];
  const shown = earlier ? revisions.data?.find(({ revision }) => revision === earlier) : view.revision;
  const canComment = !earlier && isInQueue(view.plan);

  function read(revision: number): void {
    if (revision === newest) moveOn();
    setEarlier(revision === newest || revision === reading ? undefined : revision);
    setTab("plan");
  }
  const readNewest = (
    <button type="button" className="primary" onClick={() => read(newest)}>
      Read revision {newest}
    </button>
  );

  const content = (
    <>
      <a className="skip" href="#decision">
        Skip to the decision
      </a>
      {hasRun ? <DecisionNote view={view} /> : <Header view={view} />}
      {isSuperseded(view) && (
        <div className="pinned">
          <Notice
            tone="accent"
            role="alert"
            title={`Revision ${newest} has arrived`}
            actions={
              <>
                <button type="button" onClick={() => setTab("changes")}>
                  See what changed
                </button>
                {readNewest}
              </>
            }
          >
            You are still reading revision {earlier ?? reading}.
          </Notice>
        </div>
      )}
      <div className="columns">
        <div className="sections">
          <div className="section">
            <Toolbar view={view} tab={tab} onTab={setTab} revision={earlier ?? reading} onRevision={read} />
            {tab === "plan" && earlier && !isSuperseded(view) && (
              <Notice tone="neutral" title={`Revision ${earlier} is not the latest`} actions={readNewest} />
            )}
            {tab === "plan" &&
              (shown ? (
                <PlanDocument
                  key={shown.id}
                  revision={shown}
                  comments={view.comments}
                  unsent={unsent}
                  canComment={canComment}
                />
              ) : (
                <Pending error={revisions.error} />
              ))}
            {tab === "changes" &&
              (revisions.data ? (
                <Changes
                  key={revisions.data.length}
                  revisions={revisions.data}
                  since={isSuperseded(view) ? reading : newest - 1}
                />
              ) : (
                <Pending error={revisions.error} />
              ))}
          </div>
          {!earlier && (
            <>
              <Questions view={view} answers={answers} />
              <Checks view={view} />
            </>
          )}
        </div>
        <aside className="sections rail" aria-label="Discussion">
          <Origins view={view} />
          <Comments view={view} shown={earlier ?? reading} unsent={unsent} canComment={canComment} onRead={read} />
          <Conversation view={view} />
        </aside>
      </div>
      <DecisionBar view={view} answers={answers} unsent={unsent} isReadingLatest={!earlier && !isSuperseded(view)} />
    </>
  );
  return hasRun ? content : <Page title={visible(view.plan.title)}>{content}</Page>;
}
