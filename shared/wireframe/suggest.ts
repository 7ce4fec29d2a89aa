import { distance } from "fastest-levenshtein";
import { oneLine } from "../text";

/** The known word that was probably meant, if any is near. */
export function nearest(word: string, known: readonly string[]): string | undefined {
  const written = shown(word).toLowerCase();
  let best: string | undefined;
  let least = Math.floor((written.length + 1) / 3) + 1;
  for (const candidate of known) {
    const edits = distance(written, shown(candidate).toLowerCase());
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best;
}

export function didYouMean(word: string, known: readonly string[], otherwise: string): string {
  const meant = nearest(word, known);
  return meant === undefined ? otherwise : `did you mean ${shown(meant)}?`;
}

/** The author's word, fit to stand in a message. */
export function shown(word: string): string {
  return oneLine(word, 40);
}
