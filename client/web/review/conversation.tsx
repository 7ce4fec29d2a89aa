import { type ReactNode, useState } from "react";
import type { Message, ReviewView } from "../../../shared/protocol/review";
import { change } from "../api/action";
import { planRoute } from "../api/request";
import { stored } from "../api/stored";
import { Markdown } from "../markdown/markdown";
import { Composer } from "../ui/composer";
import { Notice, Section } from "../ui/parts";
import { Time } from "../ui/time";
import { visible } from "../ui/visible";

export function Conversation({ view }: { view: ReviewView }): ReactNode {
  const threads = [...Map.groupBy(view.messages, ({ thread_id }) => thread_id)];
  const isOpen = view.plan.status !== "completed" && view.plan.status !== "withdrawn";
  const isWaiting = threads.some(([, messages]) => messages.at(-1)?.kind === "question");
  if (!isOpen && threads.length === 0) return null;
  return (
    <Section title="Q&A" count={threads.length}>
      {threads.map(([id, messages]) => (
        <Thread key={id} view={view} id={id} messages={messages} isOpen={isOpen} />
      ))}
      {isOpen && isWaiting && !view.agent_running && (
        <Notice tone="warn" role="status" title="The agent is not running">
          Your question is kept until it returns.
        </Notice>
      )}
      {isOpen && (
        <Composer
          draftKey={`${view.plan.id}:ask`}
          label="Ask the agent"
          placeholder="Ask the agent a question…"
          verb="Ask"
          onSend={(text) => ask(view, text)}
        />
      )}
    </Section>
  );
}

function Thread({
  view,
  id,
  messages,
  isOpen,
}: {
  view: ReviewView;
  id: string;
  messages: Message[];
  isOpen: boolean;
}): ReactNode {
  const draftKey = `${view.plan.id}:ask:${id}`;
  const [isReplying, setReplying] = useState(() => stored(draftKey).get() !== null);
  return (
    <article className="comment thread">
      {messages.map(({ id, author, body, created_at }) => (
        <div key={id} className="message">
          <div className="meta">
            <strong>{author === "user" ? "You" : visible(view.plan.agent ?? "Agent")}</strong>
            <Time at={created_at} />
          </div>
          {author === "user" ? (
            <p className="lines">{body}</p>
          ) : (
            <Markdown source={body} images={view.message_images[id] ?? []} />
          )}
        </div>
      ))}
      {isOpen &&
        (isReplying ? (
          <Composer
            draftKey={draftKey}
            label="Follow-up question"
            verb="Ask"
            takesFocus
            onSend={(text) => ask(view, text, id)}
            onClose={() => setReplying(false)}
          />
        ) : (
          <div className="line">
            <span className="grow faint">{messages.at(-1)?.kind === "question" && "Waiting for an answer"}</span>
            <span className="tools">
              <button type="button" className="quiet" onClick={() => setReplying(true)}>
                Follow up
              </button>
            </span>
          </div>
        ))}
    </article>
  );
}

function ask({ plan }: ReviewView, text: string, thread?: string): Promise<unknown> {
  return change("POST", planRoute(plan.id, "questions"), { text, thread });
}
