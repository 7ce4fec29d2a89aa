// Which of the tools and claims that were open made a change. It reads nothing.

/** File times come from a clock that lags ours by a tick, and some volumes round them down to two seconds. */
const TICK_MS = 12;
export const COARSE_MS = 2000;

export interface Suspect {
  /** The answering agent. Empty for our own checks. */
  agent: string;
  turn: number;
  cause: "edit" | "shell" | "claim" | "outside";
  fromMs: number;
  /** Undefined while it goes on, and for a tool whose end this scan is for. */
  toMs?: number | undefined;
  /** A later change is its doing only if that is to one of `writes`. */
  writesOnlyFromMs?: number | undefined;
  /** The files were scanned as it began, so whatever differs now has changed since. */
  isScanned: boolean;
  /** Workspace-relative: the files that it is there to write, and those that it names. */
  writes: string[];
  names: string[];
  standing: (typeof STANDINGS)[number];
}

export interface Evidence {
  /** As text. */
  path: string;
  changedAtMs: number;
  mayBeUncovered: boolean;
  /** The answering agents that hold the file. */
  holders: string[];
}

/** Who is taken to have made a change that nothing else explains, from the likeliest to the least. */
const STANDINGS = ["ended", "running", "checks", "background", "asked"] as const;

/** Returns the likeliest cause of a change, or undefined if none of these can have made it. */
export function chooseSuspect(suspects: Suspect[], evidence: Evidence): Suspect | undefined {
  const { path, holders } = evidence;
  const ranked = suspects.toSorted(
    (a, b) => STANDINGS.indexOf(a.standing) - STANDINGS.indexOf(b.standing) || b.fromMs - a.fromMs,
  );
  const begun = ranked.filter((suspect) => hadBegun(suspect, evidence) && !isTooLate(suspect, evidence));
  // A tool that the person was asked about may never have run.
  const isAsked = ({ standing }: Suspect): boolean => standing === "asked";
  const open = begun.filter((suspect) => !hadEnded(suspect, evidence) && !isAsked(suspect));
  const isWriter = ({ writes }: Suspect): boolean => writes.includes(path);
  const isHolder = ({ agent, cause }: Suspect): boolean => cause !== "edit" && holders.includes(agent);
  // From the surest sign to the weakest. At the last, a later write has hidden the time of this tool's.
  return (
    open.find(isWriter) ??
    open.find((suspect) => suspect.names.includes(path) && isHolder(suspect)) ??
    open.find(({ names }) => names.includes(path)) ??
    open.find(isHolder) ??
    begun.filter(isAsked).find(isWriter) ??
    open.find(({ cause }) => cause === "shell" || cause === "outside") ??
    begun.find(isWriter)
  );
}

/** Whether a file's time is no earlier than a moment on our clock. */
export function isChangedSince(changedAtMs: number, sinceMs: number): boolean {
  return changedAtMs >= sinceMs - (changedAtMs % 1000 === 0 ? COARSE_MS : TICK_MS);
}

function hadBegun({ isScanned, fromMs }: Suspect, { changedAtMs, mayBeUncovered }: Evidence): boolean {
  // Times are used only where they must be: the files in a moved folder keep theirs, and a clock may be set back.
  return (isScanned && !mayBeUncovered) || isChangedSince(changedAtMs, fromMs);
}

/** Whether a command that was left running is no likelier a cause than the person. */
function isTooLate(suspect: Suspect, evidence: Evidence): boolean {
  if (evidence.changedAtMs < (suspect.writesOnlyFromMs ?? Infinity)) return false;
  return !suspect.writes.includes(evidence.path) || hadEnded(suspect, evidence);
}

function hadEnded({ fromMs, toMs }: Suspect, { changedAtMs }: Evidence): boolean {
  return toMs !== undefined && toMs >= fromMs && changedAtMs >= toMs + 1;
}
