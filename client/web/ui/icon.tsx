import type { ReactNode } from "react";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5a6.25 6.25 0 0 0 0-12.5";
const PATHS = {
  check: "m3.5 8.5 3 3 6-7",
  close: "m4 4 8 8m0-8-8 8",
  ring: RING,
  passed: `${RING}M5.5 8.2l1.8 1.8 3.2-3.7`,
  failed: `${RING}M6 6l4 4m0-4-4 4`,
  info: `${RING}M8 7.5V11M8 5v.1`,
  question: `${RING}M6.3 6.5A1.7 1.7 0 1 1 8 8.2v.6M8 11v.1`,
  issue: `${RING}M8 7.25a.75.75 0 1 0 0 1.5a.75.75 0 0 0 0-1.5`,
  warning: "M8 2 1.75 13.25h12.5zM8 6.5v3m0 1.8v.1",
  comment: "M2.25 3h11.5v8H8l-3 2.75V11H2.25z",
  document: "M3.5 1.75H9l3.5 3.5v9h-9zM6 8h4m-4 3h4",
  folder: "M1.75 3.25h4.5l1.5 1.75h6.5v7.75H1.75z",
  terminal: "m3 4.5 3.5 3.5L3 11.5m5.5 0H13",
  run: "M4.5 2.75v10.5L13 8z",
  lock: "M3.5 7h9v6.75h-9zM5.5 7V4.75a2.5 2.5 0 0 1 5 0V7",
  sun: "M8 5.25a2.75 2.75 0 1 0 0 5.5a2.75 2.75 0 0 0 0-5.5M8 1.25v1.25m0 11v1.25M1.25 8H2.5m11 0h1.25M3.2 3.2l.9.9m7.8 7.8.9.9m0-9.6-.9.9m-7.8 7.8-.9.9",
  moon: "M13.5 9.5A5.9 5.9 0 0 1 6.5 2.5a5.9 5.9 0 1 0 7 7",
  left: "m10 3.5-4.5 4.5 4.5 4.5",
  right: "m6 3.5 4.5 4.5L6 12.5",
  plus: "M8 3.5v9M3.5 8h9",
  minus: "M3.5 8h9",
};
export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): ReactNode {
  return (
    <svg className="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
