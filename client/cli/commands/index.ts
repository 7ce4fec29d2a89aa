import type { CommandSpec } from "../command";
import { ACTION_COMMANDS } from "./actions";
import { ACTIVITY_COMMAND } from "./activity";
import { AGENT_COMMANDS } from "./agents";
import { APP_COMMANDS } from "./apps";
import { CHANGE_COMMANDS } from "./changes";
import { createCompletionCommand } from "./completion";
import { DECISION_COMMANDS } from "./decisions";
import { EVIDENCE_COMMANDS } from "./evidence";
import { FORMAL_COMMANDS } from "./formal";
import { GATE_COMMANDS } from "./gate";
import { HOOK_COMMANDS } from "./hooks";
import { HOSTING_COMMANDS } from "./hosting";
import { ISSUE_EXCHANGE_COMMANDS } from "./issue-exchange";
import { ISSUE_PLANNING_COMMANDS } from "./issue-planning";
import { ISSUE_COMMANDS } from "./issues";
import { NOTIFY_COMMANDS } from "./notify";
import { PLAN_LIST_COMMANDS } from "./plan-lists";
import { PLANNER_COMMANDS } from "./planner";
import { PLAN_COMMANDS } from "./plans";
import { PROVING_COMMANDS } from "./proving";
import { PYTHON_TOOL_COMMANDS } from "./python-tool";
import { REVIEW_COMMANDS } from "./review";
import { RUN_DECISION_COMMANDS } from "./run-decisions";
import { RUN_COMMANDS } from "./runs";
import { SETUP_COMMANDS } from "./setup";
import { SNAPSHOT_COMMANDS } from "./snapshots";
import { STATUSLINE_COMMAND } from "./statusline";
import { SUPERVISOR_COMMANDS } from "./supervisor";
import { TEST_COMMANDS } from "./tests";
import { UNINSTALL_COMMAND } from "./uninstall";
import { WORKTREE_COMMANDS } from "./worktrees";

export const GROUPS: Record<string, string> = {
  tests: "the inbox of changed tests",
  plan: "write, review, seal, run and close plans",
  action: "reusable tasks, from which plans are made",
  issue: "the backlog: plan issues, queue them and run them",
  project: "the folders that runs work on",
  todo: "the steps that an agent, or you, work through",
  scratchpad: "notes that the planner reads",
  task: "the plans, as tasks",
  request: "the operator's request, which plans must carry",
  formalize: "compile a plan into a formal contract",
  formal: "check a formal contract",
  agents: "agents and the files that they hold",
  changes: "what each agent changed: see it, restore it, undo it",
  worktrees: "the repository's checkouts: how each stands, and whether they work together",
  hooks: "the hooks in agents' hosts and in git",
  notify: "the command that tells you of inbox items and losses",
  supervisor: "the daemon",
  evidence: "the signed record of what happened",
  integrity: "the key and the ledger",
};

/** By the headings of the help. A group is listed under the heading of its first command. */
export const SECTIONS: Record<string, CommandSpec[]> = {
  Proving: [...SETUP_COMMANDS, ...PROVING_COMMANDS, ...TEST_COMMANDS, ...GATE_COMMANDS],
  Plans: [...PLAN_COMMANDS, ...PLAN_LIST_COMMANDS],
  Agents: [
    ...AGENT_COMMANDS,
    ACTIVITY_COMMAND,
    ...CHANGE_COMMANDS,
    ...HOOK_COMMANDS,
    STATUSLINE_COMMAND,
    ...HOSTING_COMMANDS,
  ],
  Worktrees: WORKTREE_COMMANDS,
  Review: [...REVIEW_COMMANDS, ...DECISION_COMMANDS, ...APP_COMMANDS, ...NOTIFY_COMMANDS],
  Planner: PLANNER_COMMANDS,
  Runs: [...RUN_COMMANDS, ...RUN_DECISION_COMMANDS, ...ACTION_COMMANDS],
  Issues: [...ISSUE_COMMANDS, ...ISSUE_PLANNING_COMMANDS, ...ISSUE_EXCHANGE_COMMANDS],
  "Formal contracts": FORMAL_COMMANDS,
  Upkeep: [
    ...SUPERVISOR_COMMANDS,
    ...EVIDENCE_COMMANDS,
    ...SNAPSHOT_COMMANDS,
    UNINSTALL_COMMAND,
    createCompletionCommand(() => COMMANDS, GROUPS),
  ],
  "From the Python tool": PYTHON_TOOL_COMMANDS,
};

export const COMMANDS: CommandSpec[] = Object.values(SECTIONS).flat();
