import { type ErrorCode, UserError } from "../../shared/errors";

const SHOWN_CHARS = 200;

/** A refusal that names the path, shortened and with its control characters escaped. */
export function pathError(written: string, problem: string, hint: string, code: ErrorCode = "invalid_path"): UserError {
  const shown = written.length > SHOWN_CHARS ? `${written.slice(0, SHOWN_CHARS)}…` : written;
  return new UserError(code, `the path ${JSON.stringify(shown)} ${problem}`, hint);
}
