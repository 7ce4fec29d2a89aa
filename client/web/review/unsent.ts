// Comments on selections that are still being written. Their composers keep the text.
import { useCallback, useRef, useState } from "react";
import { change } from "../api/action";
import { planRoute } from "../api/request";
import { stored, useStored } from "../api/stored";
import type { Anchor } from "../markdown/offsets";

export interface UnsentComment extends Anchor {
  /** Its composer's draft key, and its element's id. */
  key: string;
  revision: number;
}

type TypedComment = Partial<Anchor> & { key: string; revision: number; body: string };

export interface Unsent {
  comments: UnsentComment[];
  /** The key of the one that was begun last on this page. */
  focused: string | undefined;
  begin(revision: number, anchor: Anchor): void;
  drop(key: string): void;
}

const NONE: UnsentComment[] = [];

export function useUnsent(plan: string): Unsent {
  const listKey = `${plan}:selections`;
  const [comments] = useStored<UnsentComment[]>(listKey);
  const [focused, focus] = useState<string>();
  const opener = useRef<Element>(null);
  const begin = useCallback(
    (revision: number, anchor: Anchor) => {
      const list = stored<UnsentComment[]>(listKey);
      const key = `${listKey}:${revision}:${anchor.selection_start}-${anchor.selection_end}`;
      const written = (list.get() ?? []).filter((other) => other.key !== key && stored(other.key).get());
      list.set([...written, { ...anchor, key, revision }]);
      opener.current = document.activeElement;
      focus(key);
    },
    [listKey],
  );
  function drop(key: string): void {
    const list = stored<UnsentComment[]>(listKey);
    const rest = (list.get() ?? []).filter((other) => other.key !== key);
    list.set(rest.length > 0 ? rest : null);
    // A keyboard user goes on from the block that they commented on.
    if (key === focused && opener.current instanceof HTMLElement) opener.current.focus({ preventScroll: true });
  }
  return { comments: comments ?? NONE, focused, begin, drop };
}

/** The comments that are typed and not added: the general feedback, then those on selections. */
export function typedComments(plan: string, revision: number, { comments }: Unsent): TypedComment[] {
  return [{ key: feedbackKey(plan), revision }, ...comments].flatMap((comment) => {
    const body = stored<string>(comment.key).get();
    return body?.trim() ? { ...comment, body } : [];
  });
}

/** Adds those that are on this revision as drafts. One that is refused keeps its text. */
export async function addTypedComments(plan: string, revision: number, unsent: Unsent): Promise<void> {
  for (const { key, ...comment } of typedComments(plan, revision, unsent)) {
    if (comment.revision !== revision) continue;
    await change("POST", planRoute(plan, "comments"), comment);
    stored(key).set(null);
    unsent.drop(key);
  }
}

export function feedbackKey(plan: string): string {
  return `${plan}:feedback`;
}
