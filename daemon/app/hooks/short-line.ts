import { oneLine } from "../../../shared/text";
import { redact } from "../../base/process/redact";

/** A secret that begins in the line must end within this, or it would not be recognised. */
const REDACTED_CHARS = 2000;

/** Returns the start of someone's text, fit for a record. */
export function toShortLine(text: string, length: number = 400): string {
  return oneLine(redact(text.slice(0, REDACTED_CHARS), []), length);
}
