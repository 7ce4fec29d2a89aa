import { type ReactNode, useSyncExternalStore } from "react";
import { createStore } from "../api/store";

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;
const relative = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
const clock = createStore(0);
setInterval(() => clock.set(Date.now()), 30_000);

/** "5 minutes ago", with the exact time as its tooltip. */
export function Time({ at }: { at: string | number }): ReactNode {
  useSyncExternalStore(clock.subscribe, clock.get);
  const date = new Date(at);
  return (
    <time dateTime={date.toISOString()} title={date.toLocaleString()}>
      {describe(date.getTime() - Date.now())}
    </time>
  );
}

function describe(ms: number): string {
  const unit = UNITS.find(([, length]) => Math.abs(ms) >= length);
  if (unit) return relative.format(Math.round(ms / unit[1]), unit[0]);
  return ms > 1000 ? "in under a minute" : "just now";
}
