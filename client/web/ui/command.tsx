import { type ReactNode, useRef, useState } from "react";
import { visible } from "./visible";

/** A command for the person to run in a terminal. */
export function Command({ text }: { text: string }): ReactNode {
  const code = useRef<HTMLElement>(null);
  const [outcome, setOutcome] = useState<"Copied" | "Selected">();
  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setOutcome("Copied");
    } catch {
      // The browser keeps the clipboard from us, so the person's own keys must do it.
      if (code.current) getSelection()?.selectAllChildren(code.current);
      setOutcome("Selected");
    }
  }
  return (
    <div className="command">
      <code ref={code} className="grow">
        {/* A line would otherwise break at a flag's hyphens. */}
        {visible(text)
          .split(/( )/)
          .map((word, index) => (index % 2 ? word : <span key={index}>{word}</span>))}
      </code>
      <span className="tools">
        <button type="button" className="quiet" aria-live="polite" onClick={copy} onBlur={() => setOutcome(undefined)}>
          {outcome ?? "Copy"}
        </button>
      </span>
    </div>
  );
}

/** One of the daemon's sentences, with each command in it on a line of its own. */
export function Instruction({ text }: { text: string }): ReactNode {
  const parts = text.split(/(plan-auditor .*?)(?:[.,;](?: |$)|$)/);
  return parts.map((part, index) =>
    index % 2 ? <Command key={index} text={part} /> : part.trim() && <p key={index}>{visible(part)}</p>,
  );
}
