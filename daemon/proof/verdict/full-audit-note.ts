import { readFullAuditor } from "../../../shared/full-auditor";
import type { Reason } from "../../../shared/schemas/doctor";
import type { Services } from "../../state/context/services";
import { listSelections } from "../../state/plans/selections";

/** Says of each plan that waits for its full audit that this is running now. It changes no outcome. */
export function noteRunningAudit({ workspace, ledger }: Services, reasons: Reason[]): Reason[] {
  if (!reasons.some(({ code }) => code === "not_audited") || !readFullAuditor(workspace)?.running) return reasons;
  const state = ledger.state();
  return reasons.map((reason) =>
    reason.code === "not_audited" && reason.plan !== null && listSelections(state, reason.plan).length > 0
      ? {
          ...reason,
          message: `the full audit of plan ${reason.plan} is running`,
          hint: "Wait for it: plan-auditor gate",
        }
      : reason,
  );
}
