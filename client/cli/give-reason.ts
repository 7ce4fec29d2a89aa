import { hasCode, UserError } from "../../shared/errors";

const RECORDED_BY_HOOK =
  "The hooks record a reason without the socket, if this command is alone on its line. If they said so, that is enough.";

/** Throws the failure of a command that gives a reason. In a sandbox the hook may have done its work already. */
export function explainUnsentReason(error: UserError): never {
  if (!hasCode(error, "socket_unavailable")) throw error;
  throw new UserError(error.code, error.message, [RECORDED_BY_HOOK, error.hint].join("\n").trim());
}
