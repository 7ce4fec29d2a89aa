import type { ReactNode } from "react";
import { Badge } from "../ui/parts";
import { visible } from "../ui/visible";

/** A step's acceptance criteria. `unproven` are those of them that no command checks. */
export function Criteria({ criteria, unproven }: { criteria: string[]; unproven: string[] }): ReactNode {
  if (criteria.length === 0) return null;
  return (
    <ul className="sentences" aria-label="Acceptance criteria">
      {criteria.map((text, index) => (
        <li key={index}>
          {visible(text)} {unproven.includes(text) && <Badge tone="warn">Unproven</Badge>}
        </li>
      ))}
    </ul>
  );
}
