// When a run that has ended may stand for one that is due. Nothing here touches the disk.

/** A command that was started in the workspace, for one of the plans of a call. */
export interface PastRun {
  /** Names the command, its limits and its conditions. */
  key: string;
  plan: string;
  /** Names the commands that came before it in its plan. */
  after: string;
  /** It has ended, and passed for each plan that has judged it. */
  hasPassed: boolean;
  /** Whether its record has all that it read and wrote. */
  isComplete: boolean;
  /** Whether it is known to have written nothing. */
  isReadOnly: boolean;
  hasTests: boolean;
}

export interface Need<Run extends PastRun> {
  plan: string;
  after: string;
  /** The keys of the plan's next commands. */
  upcoming: string[];
  /** Whether the plan has started a command itself. */
  hasRunItself: boolean;
  canTake(run: Run): boolean;
}

/**
 * What makes the run as good as a new one.
 * - `in_order`: all that ran since is what this plan does next, or wrote nothing.
 * - `if_untouched`: all that it read and wrote must still be as it left it.
 * - `if_unwritten`: its reads are not known, so nothing in the workspace may have been written since.
 */
export type Grounds = "in_order" | "if_untouched" | "if_unwritten";

/** `later` are the runs that had not ended when `run` began, in the order of their starts. */
export function findGrounds<Run extends PastRun>(run: Run, later: Run[], need: Need<Run>): Grounds | undefined {
  if (!run.hasPassed || !need.canTake(run)) return undefined;
  // A plan may repeat a command to see what it does the second time.
  if (run.plan === need.plan) return run.isReadOnly ? "if_untouched" : undefined;
  const isNext = (each: Run, at: number): boolean =>
    each.key === need.upcoming[at] && each.plan !== need.plan && each.hasPassed && need.canTake(each);
  const parting = later.findIndex((each, at) => !isNext(each, at));
  if (parting === -1 || later.slice(parting).every(({ isReadOnly }) => isReadOnly)) return "in_order";
  if (run.isComplete) return "if_untouched";
  // A command without tests may set up a database or a server, which a later one has taken down again.
  const isSameStart = !need.hasRunItself && run.after === need.after;
  return isSameStart && run.hasTests ? "if_unwritten" : undefined;
}
