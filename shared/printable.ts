import { stripVTControlCharacters } from "node:util";

// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const UNPRINTABLE = /[\x00-\x08\x0a-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** One line of someone's text, unable to move the cursor, set a colour or pass for a line of ours. */
export function printable(text: string): string {
  if (text.search(UNPRINTABLE) === -1) return text;
  return escapeControls(stripVTControlCharacters(text));
}

export function escapeControls(text: string, spare: string = ""): string {
  return text.replace(UNPRINTABLE, (char) =>
    spare.includes(char) ? char : `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}
