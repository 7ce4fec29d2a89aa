import type * as z from "zod";
import { type ErrorCode, isSystemError, UserError } from "../../../shared/errors";
import { stateProblem } from "../../../shared/location/state-dir";
import { METHODS, type MethodName } from "../../../shared/protocol/methods";
import { capped, shorten } from "../../../shared/text";
import { describeIssue } from "../../base/documents/document";
import { fieldName } from "../../base/documents/json";
import { awaitFullAudit } from "../../proof/full-audit/wait";
import { withCallerKeptAlive } from "../../state/agents/presence";
import type { Call } from "../../state/context/call";
import { withKeptReport } from "../../state/context/keeping";
import { requireOperator } from "../../state/operator/authorise";
import { HANDLERS } from "./handlers";

/** Calls that show an agent at work, not merely alive. */
const PROGRESS: MethodName[] = ["run", "audit", "plan.verify"];
/** Calls that rest on a PASS, which after a selection only the full audit makes. */
const NEED_PROOF: MethodName[] = ["gate", "plan.complete", "evidence.export", "evidence.report"];
const UNEXPLAINED: ErrorCode[] = ["internal", "scan_failed", "environment_fault"];

/** Validates, authorises and runs one method. Every operation starts here, with or without a daemon. */
export async function dispatchMethod(call: Call, name: string, params: unknown): Promise<unknown> {
  if (!Object.hasOwn(METHODS, name)) {
    throw new UserError(
      "unknown_method",
      `there is no method ${JSON.stringify(shorten(name, 60))}`,
      "See docs/reference/socket-api.md.",
    );
  }
  const method = name as MethodName;
  const parsed = parseRequestPart(METHODS[method].params, params ?? {}, "bad_usage");
  if (METHODS[method].allow === "operator")
    await requireOperator(call.services.ledger, call.caller, method.replace(".", " ").replace("_", "-"));
  const handle = (): Promise<unknown> =>
    withKeptReport(call, async () => {
      if (NEED_PROOF.includes(method)) await awaitFullAudit(call);
      return HANDLERS[method](call, parsed as never);
    });
  // A method that names an agent renews it itself.
  const renewsItself = "agent" in parsed && parsed.agent === call.caller.agent;
  try {
    return await (renewsItself ? handle() : withCallerKeptAlive(call, PROGRESS.includes(method), handle));
  } catch (error) {
    // Whichever write met a full or read-only state folder first, that folder is what the caller must hear of.
    const isUnexplained = error instanceof UserError ? UNEXPLAINED.includes(error.code) : isSystemError(error);
    throw (isUnexplained && stateProblem(call.services.workspace.stateDir)) || error;
  }
}

export function parseRequestPart<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  code: "bad_usage" | "bad_frame",
): z.output<Schema> {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  // Asking for our wording slows every parse, so it is done only for a request that has failed.
  const { issues } = schema.safeParse(value, { error: describeIssue }).error ?? result.error;
  const problems = capped(issues).map(({ path, message }) =>
    shorten(`${fieldName(path) || "the request"} ${message}`, 300),
  );
  throw new UserError(code, problems[0] ?? "", undefined, problems.length > 1 ? problems : undefined);
}
