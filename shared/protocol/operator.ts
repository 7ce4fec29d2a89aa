// What the person's own screens, the web app and the terminal app, show beside the plans.

import type { Assessment, Placed, TroubledWorktree } from "../schemas/doctor";
import type { BriefIssue } from "./issues";
import type { AgentInfo } from "./results";
import type { PlanSummary } from "./review";
import type { FlakyTest, ShownTestChange } from "./tests";

export interface Breach extends Placed {
  id: number;
  path: string;
  owner_agent: string;
  accessor_agent: string;
  at: string;
}

/** What needs the person now, in any checkout. The verdict, the pause and the issues are those of this one. */
export interface Attention {
  workspace: string;
  verdict: Pick<Assessment, "outcome" | "reasons" | "reason_count" | "mode">;
  paused_until: string | null;
  /** The plans that wait for a decision. */
  plans: (PlanSummary & Placed)[];
  /** Agents that gave up, each with its reason. `agent` is null if it had no name. */
  blocked: ({ agent: string | null; plan: string; reason: string; at: string } & Placed)[];
  /** The runs that cannot go on without the person: to start, to apply, or because something went wrong. */
  runs: (PlanSummary & Placed)[];
  /** The issues that have several solutions and none bound, or whose run has failed. The first few. */
  issues: BriefIssue[];
  breaches: Breach[];
  /** How many files hold work that was destroyed in the last day, and is not back. `activity` names them. */
  lost_files: number;
  /** The inbox, whatever the verdict. */
  test_changes: ShownTestChange[];
  flaky: FlakyTest[];
  agents: AgentInfo[];
  /** Absent if the repository has no other checkout. */
  troubled_worktrees?: TroubledWorktree[] | undefined;
}

export interface WebAddress {
  /** It holds the token. */
  url: string;
  origin: string;
  token: string;
}
