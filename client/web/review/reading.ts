import { createContext, useState } from "react";
import type { ReviewView } from "../../../shared/protocol/review";

/** The plan has a run, whose page holds the review. Its checks are sealed for its sandbox, not by approval. */
export const HasRun = createContext(false);

/** The view of the revision that the person is reading, which a newer one replaces only when they move on. */
export function useReading(latest: ReviewView): { view: ReviewView; moveOn(): void } {
  const [held, hold] = useState(latest);
  const moveOn = (): void => hold(latest);
  if (held.revision.revision === latest.revision.revision) {
    if (held !== latest) hold(latest);
    return { view: latest, moveOn };
  }
  const { comments, messages, message_images, agent_running } = latest;
  const plan = { ...latest.plan, title: held.plan.title, summary: held.plan.summary };
  return { view: { ...held, plan, comments, messages, message_images, agent_running }, moveOn };
}

export function isSuperseded({ plan, revision }: ReviewView): boolean {
  return plan.latest_revision > revision.revision;
}
