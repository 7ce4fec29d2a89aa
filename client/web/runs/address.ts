export const TABS = { review: "Review", progress: "Progress", decisions: "Decisions", diff: "Diff" };
export type Tab = keyof typeof TABS;

export function runAddress(plan: string, tab: Tab, decision?: string): string {
  return `/plans/${encodeURIComponent(plan)}?${new URLSearchParams({ tab, ...(decision && { decision }) })}`;
}
