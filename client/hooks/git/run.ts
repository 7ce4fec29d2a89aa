// What the git hooks do. A bundle of its own, since few commands are one.
import { EXIT, UserError } from "../../../shared/errors";
import type { Invocation } from "../../cli/invocation";
import type { Report } from "../../cli/view";
import { preCommit } from "./pre-commit";
import { prePush } from "./pre-push";

export async function runGitHook(cli: Invocation): Promise<Report> {
  const [hook] = cli.args;
  if (hook !== "pre-commit" && hook !== "pre-push")
    throw new UserError("bad_usage", `there is no git hook ${JSON.stringify(hook)}`, "Give pre-commit or pre-push.");
  const { allowed, messages } = await (hook === "pre-commit" ? preCommit(cli) : prePush(cli));
  return { data: { hook, allowed, messages }, view: [], notes: messages, exitCode: allowed ? EXIT.ok : EXIT.failed };
}
