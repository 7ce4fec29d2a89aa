import { useRef, useState } from "react";
import type { Question, ReviewView } from "../../../shared/protocol/review";
import { change } from "../api/action";
import { planRoute } from "../api/request";
import { stored, useStored } from "../api/stored";

export interface Answers {
  valuesOf(question: Question): string[];
  textOf(question: Question): string;
  isUnsaved(question: Question): boolean;
  errorOf(question: Question): Error | undefined;
  choose(question: Question, values: string[]): void;
  type(question: Question, text: string): void;
  saveText(question: Question): void;
  /** Resolves once every choice and all typed text has reached the daemon. */
  saveAll(): Promise<void>;
  /** The required questions with no answer, saved or typed. */
  open: Question[];
}

type Typed = [key: string, text: string][];

/** The person's answers: what the daemon has, overlaid with what is on its way there. */
export function useAnswers({ plan, revision, questions, responses, unanswered_required }: ReviewView): Answers {
  const typedKey = `${plan.id}:answers`;
  const typed = new Map(useStored<Typed>(typedKey)[0]);
  const [chosen, setChosen] = useState<{ key: string; values: string[] }[]>([]);
  const [failure, setFailure] = useState<{ key: string; error: Error }>();
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  const responseTo = (key: string) => responses.find((response) => response.key === key);
  const typedNow = (key: string): string | undefined => new Map(stored<Typed>(typedKey).get()).get(key);

  function setTyped(key: string, text?: string): void {
    const store = stored<Typed>(typedKey);
    const rest = (store.get() ?? []).filter(([other]) => other !== key);
    if (text !== undefined) rest.push([key, text]);
    store.set(rest.length > 0 ? rest : null);
  }

  /** In order, so that the last click is the answer that stays. */
  function send(key: string, answer: { values: string[] } | { text?: string }): Promise<unknown> {
    const sent = queue.current.then(() =>
      change("PUT", planRoute(plan.id, "responses", key), { ...answer, revision: revision.revision }),
    );
    queue.current = sent.then(
      () => setFailure(undefined),
      (error) => setFailure({ key, error }),
    );
    return sent;
  }

  async function sendText({ key, kind }: Question): Promise<void> {
    const text = typedNow(key);
    if (text === undefined || kind !== "free_text") return;
    await send(key, text.trim() ? { text } : {});
    if (typedNow(key) === text) setTyped(key);
  }

  return {
    valuesOf: ({ key }) => (chosen.findLast((choice) => choice.key === key) ?? responseTo(key))?.values ?? [],
    textOf: ({ key }) => typed.get(key) ?? responseTo(key)?.text ?? "",
    isUnsaved: ({ key }) => typed.has(key) || chosen.some((choice) => choice.key === key),
    errorOf: ({ key }) => (failure?.key === key ? failure.error : undefined),
    choose({ key }, values) {
      const choice = { key, values };
      const settle = (): void => setChosen((all) => all.filter((other) => other !== choice));
      setChosen((all) => [...all, choice]);
      send(key, { values }).then(settle, settle);
    },
    type: ({ key }, text) => setTyped(key, text),
    // `errorOf` reports a failure.
    saveText: (question) => void sendText(question).catch(() => {}),
    async saveAll() {
      await queue.current;
      await Promise.all(questions.map(sendText));
    },
    open: questions.filter(({ key, kind, required }) =>
      kind === "free_text" && typed.has(key) ? required && !typed.get(key)?.trim() : unanswered_required.includes(key),
    ),
  };
}
