import { type ReactNode, useId } from "react";
import type { Question, ReviewView } from "../../../shared/protocol/review";
import { isInQueue } from "../../../shared/protocol/review";
import { isSendKey } from "../ui/keys";
import { Badge, Failure, Section } from "../ui/parts";
import { visible } from "../ui/visible";
import type { Answers } from "./answers";
import { isSuperseded } from "./reading";

interface Props {
  view: ReviewView;
  answers: Answers;
}

export function Questions({ view, answers }: Props): ReactNode {
  if (view.questions.length === 0) return null;
  return (
    <Section title="Questions" id="questions" count={view.questions.length}>
      {view.questions.map((question) => (
        <QuestionCard key={question.key} view={view} answers={answers} question={question} />
      ))}
    </Section>
  );
}

function QuestionCard({ view, answers, question }: Props & { question: Question }): ReactNode {
  const label = useId();
  const response = view.responses.find(({ key }) => key === question.key);
  const isLocked = isSuperseded(view) || !isInQueue(view.plan);
  const isOpen = answers.open.includes(question);
  const isCarried = response && response.revision < view.revision.revision;
  const saved = isCarried ? `Carried over from revision ${response.revision}` : response && "Saved";
  const state = answers.isUnsaved(question) ? "Not saved yet" : saved;
  return (
    <fieldset className="card question" aria-labelledby={label} disabled={isLocked} data-open={isOpen || undefined}>
      <div className="line">
        <h3 className="grow" id={label}>
          {visible(question.prompt)}
        </h3>
        <Badge tone={isOpen ? "warn" : "neutral"}>{question.required ? "Required" : "Optional"}</Badge>
      </div>
      {question.rationale && <p className="faint lines">{visible(question.rationale)}</p>}
      {question.kind === "free_text" ? (
        <textarea
          aria-labelledby={label}
          rows={2}
          placeholder={isLocked ? "Not answered" : "Your answer…"}
          value={answers.textOf(question)}
          onChange={({ target }) => answers.type(question, target.value)}
          onBlur={() => answers.saveText(question)}
          onKeyDown={(event) => isSendKey(event) && answers.saveText(question)}
        />
      ) : (
        <Options question={question} answers={answers} />
      )}
      <Failure error={answers.errorOf(question)} />
      <div className="line state">
        <span className="grow faint" role="status">
          {state ?? (question.kind === "multiple_choice" && !isLocked ? "Choose any that apply" : "Not answered")}
        </span>
        {!isLocked && answers.valuesOf(question).length > 0 && (
          <span className="tools">
            <button type="button" className="quiet" onClick={() => answers.choose(question, [])}>
              Clear
            </button>
          </span>
        )}
      </div>
    </fieldset>
  );
}

function Options({ question, answers }: { question: Question; answers: Answers }): ReactNode {
  const group = useId();
  const values = answers.valuesOf(question);
  const isSingle = question.kind === "single_choice";
  const toggled = (id: string): string[] =>
    values.includes(id) ? values.filter((value) => value !== id) : [...values, id];
  return question.options.map(({ id, label, description }) => (
    <label key={id} className="option">
      <input
        type={isSingle ? "radio" : "checkbox"}
        name={group}
        checked={values.includes(id)}
        onChange={() => answers.choose(question, isSingle ? [id] : toggled(id))}
      />
      <span className="grow">
        <strong>{visible(label)}</strong>
        {description && <span className="faint">{visible(description)}</span>}
      </span>
      {question.recommended_options.includes(id) && <Badge tone="accent">Recommended</Badge>}
    </label>
  ));
}
