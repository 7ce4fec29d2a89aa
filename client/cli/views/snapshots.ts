import type { RollbackResult, SnapshotResult } from "../../../shared/protocol/snapshots";
import { nameSome } from "../../../shared/text";
import { type Block, toned } from "../view";

// Scripts read the SNAPSHOT and RESTORE lines, so they say "entries" even of one.
export function snapshotView({ snapshot, entries }: SnapshotResult): Block[] {
  return [toned("good", `SNAPSHOT: ${snapshot} (${entries} entries)`)];
}

export function rollbackView({ action, snapshot, entries, written, removed, paths, backup }: RollbackResult): Block[] {
  const wayBack = backup ? [`To go back: plan-auditor rollback --to ${backup}`] : [];
  if (action === "abandon")
    return [`The rollback to ${snapshot} is abandoned. The files stay as they are.`, ...wayBack];
  return [
    toned("good", `RESTORE: ${snapshot} → ${entries} entries restored onto the project.`),
    written + removed === 0
      ? "Nothing differed."
      : `${written} written, ${removed} removed: ${nameSome(paths, written + removed)}`,
    ...wayBack,
  ];
}
