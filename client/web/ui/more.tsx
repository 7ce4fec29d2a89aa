import { type ReactNode, useState } from "react";

const AT_A_TIME = 100;

/** The start of a list that may hold thousands, and the button that shows more of it. */
export function useFirst<T>(items: T[], atATime: number = AT_A_TIME): [shown: T[], more: ReactNode] {
  const [limit, setLimit] = useState(atATime);
  const rest = items.length - limit;
  const more = rest > 0 && (
    <button type="button" className="quiet show-more" onClick={() => setLimit(limit + atATime)}>
      Show {Math.min(rest, atATime)} more{rest > atATime && ` of ${rest.toLocaleString("en")}`}
    </button>
  );
  return [items.slice(0, limit), more];
}
