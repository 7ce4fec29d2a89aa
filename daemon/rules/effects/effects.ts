// What a shell line would do to files, told before it runs.
import type { SimpleCommand } from "../../base/shell/commands";

export type FileAction =
  /** What the file holds would be gone from its path: deleted, moved away, or replaced by other content. */
  | "discard"
  /** It would be edited in place, as by `sed -i`, or gain text at its end. */
  | "rewrite"
  | "append"
  /** Its uncommitted change would go into git's index, or into a commit. */
  | "stage"
  | "commit";

export interface FileEffect {
  /** An absolute byte string, with the links among its folders followed. */
  path: string;
  action: FileAction;
  /** It is discarded only by being moved, so its content lives on. */
  isMoved?: boolean;
}

export interface CommandEffects {
  command: SimpleCommand;
  files: FileEffect[];
  /**
   * Returns a command, for the same folder, that does the same to only these of its files. With none, it has words such
   * as `<your files>` in their place.
   */
  narrow(paths: string[]): string;
}

export interface Prediction {
  /** The commands that have any effect, in the order in which they run. */
  commands: CommandEffects[];
}

/** What the journal knows of a workspace, which spares asking git about every file. */
export interface KnownFiles {
  root: string;
  /** Every file that is not ignored and not as HEAD has it, as a byte string relative to `root`. */
  uncommitted: Map<string, "added" | "modified" | "deleted">;
}
