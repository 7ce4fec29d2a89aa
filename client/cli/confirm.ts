import { UserError } from "../../shared/errors";
import type { OptionSpec } from "./command";
import type { Invocation } from "./invocation";
import { render } from "./render";
import type { Block } from "./view";

export const YES_OPTION: OptionSpec = { flags: "-y, --yes", summary: "do not ask first" };

/** Shows on stderr what would happen, and asks. Enter means no. */
export async function confirm(cli: Invocation, question: string, view: Block[]): Promise<boolean> {
  process.stderr.write(await render({ data: {}, view }, cli.canAsk && cli.format === "rich" ? "rich" : "plain"));
  if (!cli.canAsk) {
    const message = `there is no terminal on which to ask: ${question}`;
    throw new UserError("bad_usage", message, "Nothing was changed. To go ahead without the question, add --yes.");
  }
  return (await import("./prompts")).askYesNo(question, false);
}
