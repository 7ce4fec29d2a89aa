import type { ReactNode } from "react";
import { describeProof } from "../../../shared/describe-proof";
import type { PlanProof } from "../../../shared/protocol/plan-proof";
import type { Outcome, Proof } from "../../../shared/schemas/doctor";
import { plural } from "../../../shared/text";
import type { StatusLabel } from "../../wording/status-label";
import { Icon } from "../ui/icon";
import { Badge, Details, Hint, Path, Sentence, TONE_ICONS } from "../ui/parts";

const OUTCOMES: Record<Outcome, StatusLabel> = {
  PASS: ["The work is proven", "good"],
  FAIL: ["The work is not done", "bad"],
  UNKNOWN: ["The work is not proven yet", "warn"],
  NO_PLAN: ["No plan is in the gate", "neutral"],
};

interface Props {
  outcome: Outcome;
  reasons: PlanProof["reasons"];
  /** The number of reasons, including those left out of `reasons`. */
  reasonCount?: number;
  strength?: Proof | null;
}

export function Verdict({ outcome, reasons, reasonCount = reasons.length, strength }: Props): ReactNode {
  const [words, tone] = OUTCOMES[outcome];
  return (
    <div className="card">
      <div className={`item line verdict ${tone}`}>
        <Icon name={TONE_ICONS[tone]} />
        <div className="grow">
          <h3>{words}</h3>
          {strength && <div className="meta">{describeProof(strength)}</div>}
        </div>
        <OutcomeBadge outcome={outcome} />
      </div>
      {reasons.map(({ message, hint, problems, paths, path_count }, index) => (
        <div key={index} className="item reason">
          <p>
            <Sentence text={message} />
          </p>
          {paths.some((path) => !message.includes(path)) && <PathList paths={paths} total={path_count} />}
          {hint && <Hint text={hint} />}
          <Details lines={problems} />
        </div>
      ))}
      {reasonCount > reasons.length && (
        <p className="item faint">And {plural(reasonCount - reasons.length, "more reason")}.</p>
      )}
    </div>
  );
}

export function OutcomeBadge({ outcome }: { outcome: Outcome }): ReactNode {
  return <Badge tone={OUTCOMES[outcome][1]}>{outcome.replace("_", " ")}</Badge>;
}

export function PathList({ paths, total = paths.length }: { paths: string[]; total?: number }): ReactNode {
  const shown = paths.slice(0, 20);
  return (
    <div className="paths">
      {shown.map((path) => (
        <Path key={path} path={path} />
      ))}
      {total > shown.length && <span className="faint">and {total - shown.length} more</span>}
    </div>
  );
}
