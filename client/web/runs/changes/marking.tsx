// The finding that is being written. There is one for each run, and picking another place moves it with its text.
import { type ReactNode, useRef } from "react";
import type { ReviewPass } from "../../../../shared/protocol/runs";
import { change } from "../../api/action";
import { planRoute } from "../../api/request";
import { useStored } from "../../api/stored";
import { Composer } from "../../ui/composer";
import { visible } from "../../ui/visible";
import { describePlace, GENERAL, type Place } from "./place";

export interface Marking {
  place: Place | undefined;
  begin(place: Place): void;
  /** To be shown at `place`. */
  composer: ReactNode;
}

export function useMarking(plan: string, pass: ReviewPass): Marking {
  const [draft, setDraft] = useStored<{ pass: string; place: Place }>(`${plan}:finding-place`);
  const opener = useRef<Element>(null);
  // The lines of an earlier pass mean nothing in this one.
  const place = draft ? (draft.pass === pass.id ? draft.place : GENERAL) : undefined;
  function begin(place: Place): void {
    opener.current = document.activeElement;
    setDraft({ pass: pass.id, place });
  }
  function close(): void {
    setDraft(null);
    if (opener.current instanceof HTMLElement) opener.current.focus({ preventScroll: true });
  }
  function send(body: string): Promise<unknown> {
    const given = Object.entries(place ?? {}).filter(([, value]) => value !== null);
    return change("POST", planRoute(plan, "findings"), { ...Object.fromEntries(given), body });
  }
  const composer = place && (
    <div key={describePlace(place)} className="comment writing">
      <div className="meta">{visible(describePlace(place))}</div>
      <Composer
        draftKey={`${plan}:finding`}
        label="Finding"
        placeholder="What should change?"
        verb="Add finding"
        takesFocus
        onSend={send}
        onClose={close}
      />
    </div>
  );
  return { place, begin, composer };
}
