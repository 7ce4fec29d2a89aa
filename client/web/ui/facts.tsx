import type { ReactNode } from "react";
import { visible } from "./visible";

/** Names and their values. One with no value is left out. */
export function Facts({ items }: { items: Record<string, ReactNode> }): ReactNode {
  const present = Object.entries(items).filter(([, value]) => value || value === 0);
  return (
    <dl className="facts">
      {present.map(([name, value]) => (
        <div key={name}>
          <dt>{visible(name)}</dt>
          <dd className="lines">{typeof value === "string" ? visible(value) : value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** What an actor or a person wrote. */
export function Prose({ text }: { text: string }): ReactNode {
  return <p className="lines">{visible(text.replaceAll("\r\n", "\n").trim())}</p>;
}
