import { type Fields, firstText } from "../hosts/payload";

/** Copilot gives one moment as a number to its own hooks, and as a date to those in Claude's settings. */
export function markOf({ tool_use_id, call, timestamp }: Fields): string | undefined {
  const moment = typeof timestamp === "string" ? Date.parse(timestamp) : timestamp;
  return firstText(tool_use_id, call, Number.isFinite(moment) && String(moment));
}
