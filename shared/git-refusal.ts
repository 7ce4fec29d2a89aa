import { UserError } from "./errors";
import { oneLine } from "./text";

/** The command that git suggests is the same in every language. */
const SUGGESTION = /git config --global --add safe\.directory (.+)/;

/**
 * Returns the error for a git that refused a repository as another user's. Such a failure must never be read as "no
 * repository", or the files would be judged without their history and ignore rules.
 */
export function findGitRefusal(status: unknown, stderr: string): UserError | undefined {
  const [fix, folder = ""] = (status === 128 && SUGGESTION.exec(stderr)) || [];
  if (fix === undefined) return undefined;
  return new UserError(
    "scan_failed",
    `git refuses the repository ${oneLine(folder, 4096)}, since another user owns it`,
    `If you trust it, run: ${oneLine(fix, 4200)}`,
  );
}
