// The operator's `setup` command, which prepares each new linked worktree.

/** Words that are split by POSIX quoting rules, or a program and its arguments. */
export type SetupCommand = string | string[];

export interface SetupSeal {
  /** Null if no command is sealed. */
  command: SetupCommand | null;
}

/** Where it stands in one worktree. */
export type SetupRun = { command: SetupCommand } & (
  | { state: "running" | "done" | "interrupted" }
  /** For the person, since these files are not the sealed or the upstream ones. */
  | { state: "waiting"; files: string[]; file_count: number }
  | { state: "failed"; problem: string; output_tail: string }
);

export interface SetupResult {
  /** Null if the command has no work here. */
  run: SetupRun | null;
  /** What the person must know and do, unless it is done. */
  advice: string | null;
  /** The file that holds its output. */
  log: string | null;
  /** Present if the command was sealed, and not run. */
  seal?: SetupSeal;
}
