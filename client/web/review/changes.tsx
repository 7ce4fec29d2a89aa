import { type ReactNode, useState } from "react";
import type { Revision } from "../../../shared/protocol/review";
import { FileDiff } from "../ui/diff";
import { RevisionPicker } from "./header";

const FILES = [
  ["plan.md", "markdown"],
  ["plan.json", "manifest_json"],
  ["checks.json", "checks_json"],
] as const;

/** How any two revisions differ. It starts with `since` and the latest. */
export function Changes({ revisions, since }: { revisions: Revision[]; since: number }): ReactNode {
  const latest = revisions.at(-1)?.revision ?? 1;
  const [from, setFrom] = useState(since);
  const [to, setTo] = useState(latest);
  const [before, after] = [from, to].map((number) => revisions.find(({ revision }) => revision === number));
  return (
    <>
      <div className="line">
        <span className="faint">From</span>
        <RevisionPicker label="From revision" latest={latest} value={from} onChange={setFrom} />
        <span className="faint">to</span>
        <RevisionPicker label="To revision" latest={latest} value={to} onChange={setTo} />
      </div>
      {FILES.filter(([, field]) => before?.[field] || after?.[field]).map(([name, field]) => (
        <FileDiff key={name} name={name} before={before?.[field] ?? ""} after={after?.[field] ?? ""} />
      ))}
    </>
  );
}
