// What the person says about a plan before deciding.
import type { Comment, Question, ReviewView } from "../../../shared/protocol/review";
import { choiceDialog } from "../dialogs/choice";
import { textDialog } from "../dialogs/text";
import type { Dialog } from "../screen";
import type { Session } from "../session";
import { dim } from "../text/line";
import type { MarkdownBlock } from "../text/markdown";
import { fit } from "../text/wrap";
import { onScreen } from "./decisions";
import { optionLabel, responseTo } from "./questions";

export function answerDialog(session: Session, view: ReviewView, question: Question): Dialog {
  const response = responseTo(question, view);
  const respond = (answer: { values: string[] } | { text: string } | undefined): Promise<void> =>
    session.change("plan.respond", { ...onScreen(view), question: question.key, ...answer }, () =>
      answer ? "Answer saved." : "The question has no answer now.",
    );
  if (question.kind === "free_text") {
    return textDialog(session, {
      id: `${view.plan.id} answer ${question.key}`,
      title: () => question.prompt,
      initial: response?.text ?? "",
      verb: "save",
      mayBeEmpty: true,
      send: (text) => respond(text ? { text } : undefined),
    });
  }
  return choiceDialog(session, {
    title: question.prompt,
    options: question.options.map((option) => ({ id: option.id, label: optionLabel(question, option) })),
    chosen: response?.values ?? [],
    isMultiple: question.kind === "multiple_choice",
    send: (values) => respond(values.length > 0 ? { values } : undefined),
  });
}

export function commentDialog(session: Session, view: ReviewView, block: MarkdownBlock | undefined): Dialog {
  let target = block;
  return textDialog(session, {
    id: `${view.plan.id} comment`,
    title: () => (target ? "Comment on this paragraph" : "Comment on the whole plan"),
    context: (width) => fit([dim(target ? `> ${target.source}` : "It is a draft until you request changes.")], width),
    verb: "save",
    onTab: block && {
      action: "paragraph/plan",
      run() {
        target = target ? undefined : block;
      },
    },
    send(body) {
      const selection = target && {
        selection_start: target.start,
        selection_end: target.end,
        selected_text: target.source,
      };
      return session.change(
        "plan.comment",
        { ...onScreen(view), body, ...selection },
        () => "Draft saved. Requesting changes (r) sends it.",
      );
    },
  });
}

export function draftDialog(session: Session, { id, plan_id, body }: Comment): Dialog {
  return textDialog(session, {
    id,
    title: () => "Edit the draft",
    context: () => [dim("Saving it empty deletes it.")],
    initial: body,
    verb: "save",
    mayBeEmpty: true,
    send: (text) =>
      session.change("plan.edit_comment", { plan: plan_id, comment: id, body: text || null }, () =>
        text ? "Draft saved." : "Draft deleted.",
      ),
  });
}

export function askDialog(session: Session, { plan }: ReviewView): Dialog {
  return textDialog(session, {
    id: `${plan.id} ask`,
    title: () => "Ask the agent",
    verb: "ask",
    send: (text) =>
      session.change("plan.ask", { plan: plan.id, text }, () => "Asked. The answer will be under Q&A, at the end (G)."),
  });
}
