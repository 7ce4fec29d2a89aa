import ms, { type StringValue } from "ms";
import { UserError } from "../../shared/errors";

/** A number and a unit, in seconds. */
export function parseDuration(text: string, flag: string): number {
  // The library takes a bare number for milliseconds, which nobody means.
  const millis = /^\d.{0,30}[a-z]$/i.test(text) ? ms(text as StringValue) : undefined;
  if (millis !== undefined) return millis / 1000;
  const message = `${flag} cannot be ${JSON.stringify(text)}`;
  throw new UserError("bad_usage", message, "Give a number and a unit, such as 30m or 2h.");
}
