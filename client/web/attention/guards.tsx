import { type ReactNode, useState } from "react";
import type { Attention } from "../../../shared/protocol/operator";
import { change } from "../api/action";
import { Composer } from "../ui/composer";
import { DiffLines } from "../ui/diff";
import { Details, Section, Sentence } from "../ui/parts";

const MAX_REASON = 1000;

export function ChangedGuards({ guards }: Pick<Attention, "guards">): ReactNode {
  if (guards.length === 0) return null;
  return (
    <Section title="Changed guards" count={guards.length}>
      {/* A new fingerprint closes the form, so that a new diff is not accepted in place of the one that was read. */}
      {guards.map((guard) => (
        <Guard key={`${guard.plan} ${guard.fingerprint}`} {...guard} />
      ))}
    </Section>
  );
}

function Guard({ plan, message, problems, diff, fingerprint }: Attention["guards"][number]): ReactNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <div className="card">
      <div className="item stack">
        <p>
          <Sentence text={message} />
        </p>
        <Details lines={problems} summary="How the sealed tests fail" />
      </div>
      {diff.length > 0 && <DiffLines lines={diff} />}
      <div className="item">
        {isAsking ? (
          <Composer
            draftKey={`guards:${plan}`}
            label="Why are these changes right?"
            verb="Accept changes"
            maxLength={MAX_REASON}
            takesFocus
            onSend={(reason) => change("POST", "/api/guards/accept", { plan, fingerprint, reason })}
            onClose={() => setAsking(false)}
          />
        ) : (
          <div className="line">
            <p className="grow faint">Accepting seals the guards as they are now.</p>
            <button type="button" onClick={() => setAsking(true)}>
              Accept…
            </button>
          </div>
        )}
      </div>
    </div>
  );
}
