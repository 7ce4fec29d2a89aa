import { UserError } from "../../../shared/errors";
import { capped } from "../../../shared/text";
import type { Plan } from "../../rules/contract/parse-plan";
import { readOwnOrLentPlanFiles } from "../../state/plans/plan-files";
import { type Anchor, findAnchor } from "./anchor";

export interface Found {
  name: string;
  plan: Plan;
  anchor: Anchor;
}

/**
 * The contracts with this hash, or all; never none. It reads only plan files, since a check cannot reach the ledger.
 */
export function findContracts(root: string, sha: string | undefined, kind: "formal" | "generated"): Found[] {
  const files = readOwnOrLentPlanFiles(root);
  const found = files.flatMap(({ name, plan }) => {
    const anchor = plan && findAnchor(plan);
    if (!anchor || (kind === "generated" && !anchor.isGenerated)) return [];
    // A contract that was edited is still found by its check, which can then say what is wrong.
    return sha === undefined || sha === anchor.sha || sha === anchor.declaredSha ? { name, plan, anchor } : [];
  });
  // Somebody's broken draft must not fail the check of another plan.
  const problems = sha !== undefined && found.length > 0 ? [] : files.flatMap((file) => file.problems);
  if (problems.length > 0)
    throw new UserError(
      "invalid_contract",
      "a plan is not valid, so its contract cannot be read",
      undefined,
      capped(problems),
    );
  if (found.length > 0) return found;
  throw new UserError(
    "invalid_contract",
    `no plan has a ${kind} contract${sha === undefined ? "" : ` with the hash ${sha}`}`,
    "Generate one with: plan-auditor formalize compile",
  );
}
