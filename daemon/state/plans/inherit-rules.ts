// Which of its parent's seals a worktree takes. It reads nothing.

/** `borrow` takes the seal, which then binds the worktree even if that lacks the plan's file. */
export type Inheritance = "leave" | "take" | "borrow";

/** A plan of the parent's, which the worktree has not sealed or closed itself, and does not have in this form. */
export interface ParentPlan {
  state: "sealed" | "completed" | "retired";
  isPermanent: boolean;
  /** What the worktree has inherited under this name so far. */
  own: "none" | "same_plan" | "other_plan";
  isBorrowed: boolean;
  /** The worktree's file, beside the parent's seal. */
  file: "absent" | "same" | "different";
  isOlderThanWorktree: boolean;
  /** An agent sealed it. */
  isAgents: boolean;
  /** The parent has a permanent plan. */
  hasPermanent(): boolean;
  isCommittedInParent(): boolean;
  /** The worktree has not changed the file itself. */
  isUntouched(): boolean;
}

export function decideInheritance(plan: ParentPlan): Inheritance {
  const { own, file } = plan;
  if (plan.state !== "sealed") {
    // A task that is finished in one checkout may go on in another that has its file.
    const isOver = own === "same_plan" && (plan.isPermanent || file === "absent");
    return isOver || (own === "none" && file !== "absent") ? "take" : "leave";
  }
  if (plan.isPermanent) return own === "none" || file === "same" || plan.isUntouched() ? "borrow" : "leave";
  if (own === "same_plan")
    return file === "same" || plan.isUntouched() ? (plan.isBorrowed ? "borrow" : "take") : "leave";
  if (file !== "absent") return own === "none" || file === "same" ? "take" : "leave";
  // A task that was begun later, or that an agent set itself, is not this worktree's.
  if (!plan.isOlderThanWorktree || (plan.isAgents && plan.hasPermanent())) return "leave";
  // A committed plan belongs to its branch, and one that is not follows a change of branch.
  return plan.isCommittedInParent() ? "take" : "borrow";
}
