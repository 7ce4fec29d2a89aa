/** What the state folder has for one checkout of a repository. */
export interface StoredState {
  root: string;
  /** The folder that holds it. */
  state: string;
  /** The worktree is gone. */
  is_removed: boolean;
  /** The files whose saved work is nowhere else. Null if the ledger cannot be read. */
  saved_files: string[] | null;
  /** The runs that have not ended, and so cannot be applied without it. */
  open_runs: number;
}
