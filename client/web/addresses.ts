// The addresses of the app's own pages.
export const RUN_TABS = { review: "Review", progress: "Progress", decisions: "Decisions", diff: "Diff" };
export type RunTab = keyof typeof RUN_TABS;

export function runAddress(plan: string, tab: RunTab, decision?: string): string {
  return `${planAddress(plan)}?${new URLSearchParams({ tab, ...(decision && { decision }) })}`;
}

export function planAddress(id: string): string {
  return `/plans/${encodeURIComponent(id)}`;
}

export const QUEUE_ADDRESS = "/issues?tab=queue";

export function issueAddress(id: string): string {
  return `/issues/${encodeURIComponent(id)}`;
}

/** The router decodes all but these reserved characters: # $ & + , / : ; = ? @ */
export function fromAddress(part: string): string {
  return part.replace(/%(2[346BCF]|3[ABDF]|40)/gi, decodeURIComponent);
}
