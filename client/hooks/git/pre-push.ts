import { text } from "node:stream/consumers";
import { toErrorData } from "../../../shared/errors";
import type { Result } from "../../../shared/protocol/methods";
import { HOOK_MARK } from "../../../shared/text";
import type { Invocation } from "../../cli/invocation";
import { tell } from "../../cli/terminal";
import type { Block } from "../../cli/view";
import { gateErrorView, gateView } from "../../cli/views/gate";
import { describeProgress } from "../../wording/progress";
import { HookClient } from "../hook-client";
import { GIT_WAITS } from "../timeouts";
import { DEFAULT_BRANCHES, isGated } from "./branches";
import { type Decision, withWarning } from "./decision";

type Gate = (commit: string, branch: string) => Promise<Result<"gate">>;

/** Refuses to move a gated branch to a commit that is not proven. */
export async function prePush(cli: Invocation): Promise<Decision> {
  const branches = cli.list("branch") ?? DEFAULT_BRANCHES;
  const decisions: Decision[] = [];
  let client: HookClient | undefined;
  const gate: Gate = (commit, branch) => {
    client ??= new HookClient(cli.client, GIT_WAITS["pre-push"], (progress) =>
      tell(`${HOOK_MARK} ${describeProgress(progress)}`),
    );
    return client.call("gate", { commit, branch });
  };
  for (const line of process.stdin.isTTY ? [] : (await text(process.stdin)).split("\n")) {
    // "<local ref> <local id> <remote ref> <remote id>", where the first is as it was typed and may hold spaces.
    const [commit = "", ref = ""] = line.trim().split(" ").slice(-3);
    const isDeletion = /^0+$/.test(commit);
    if (!isDeletion && isGated(ref, branches))
      decisions.push(await judge(gate, commit, ref.replace("refs/heads/", "")));
  }
  const allowed = decisions.every((decision) => decision.allowed);
  return withWarning({ allowed, messages: decisions.flatMap(({ messages }) => messages) }, client?.warning);
}

async function judge(gate: Gate, commit: string, branch: string): Promise<Decision> {
  const refuse = (view: Block[], wayPast: string): Decision => ({
    allowed: false,
    messages: [
      ...view.map((block) => (typeof block === "string" ? block : "text" in block ? block.text : "")),
      `Push to ${branch} refused. The operator can let it through: ${wayPast}`,
    ],
  });
  try {
    const { outcome, report } = await gate(commit, branch);
    if (outcome === "PASS" || outcome === "NO_PLAN") return { allowed: true, messages: [] };
    if (report.paused_until) {
      const warning = `${HOOK_MARK} warning: pushing unproven work to ${branch}; hooks are paused until ${report.paused_until}.`;
      return { allowed: true, messages: [warning] };
    }
    // A pause is a record in the ledger, so it cannot get past a ledger that is unusable.
    const canPause = !report.reasons.some(({ code }) => code.startsWith("ledger_"));
    return refuse(gateView(report), canPause ? "plan-auditor pause --for 5m" : "git push --no-verify");
  } catch (error) {
    const { message, hint } = toErrorData(error);
    return refuse(gateErrorView(message, hint ? [`Next: ${hint}`] : []), "git push --no-verify");
  }
}
