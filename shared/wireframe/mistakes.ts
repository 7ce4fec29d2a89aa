import type { Settings } from "./model";
import { type Component, type Entry, named, wordsOf } from "./properties";
import { didYouMean, nearest, shown } from "./suggest";
import type { Token } from "./tokens";
import { NUMBER, readSize } from "./values";

/** What to say of an unknown key, or of quoted text that has no place. */
export function unplaced(owner: string, entries: Entry[], { key, value }: Token): string {
  if (key === undefined) {
    if (NUMBER.test(value) || readSize(value) || entries.flatMap(wordsOf).includes(value)) {
      return `only drawn text takes quotes; write ${shown(value)} without them`;
    }
    const slot = entries.find(([, { type }]) => type === "text");
    return `${owner} takes no text of its own; write ${slot ? `${slot[0]}=` : "a line Typography "}"${shown(value)}"`;
  }
  const names = entries.map(([name]) => name);
  const spellings = entries.flatMap(([name, { aliases = [] }]) => [name, ...aliases]);
  const fix = /^(?:width|height)$/.test(key)
    ? "sizes are bare, width then height, as in Box 240px *; a frame takes w= and h="
    : didYouMean(key, spellings, `it has ${names.join(", ")}`);
  return `${owner} has no property "${shown(key)}"; ${fix}`;
}

export function repeated(owner: string, entries: Entry[], [name]: Entry, { key, value, quoted }: Token): string {
  if (quoted && key === undefined && entries.flatMap(wordsOf).includes(value)) {
    return `only drawn text takes quotes; write ${value} without them`;
  }
  return `${owner} has its ${name} set twice; keep one`;
}

export function strayWord(owner: string, component: Component, settings: Settings, word: string): string {
  const entries = Object.entries(component.props);
  const written = shown(word);
  const needsKey = entries.find(([, { values }]) => values?.includes(word));
  if (needsKey) return `${written} needs its key; write ${needsKey[0]}=${written}`;
  if (entries.some(named(word))) return `${written} needs a value; write ${written}= and the value, with no space`;
  if (readSize(word)) return `${owner} takes no size or bare number; put it in a sized Box, or give ${written} a key`;
  if (/^[~_]/.test(word))
    return `${owner} cannot take the filler ${written}; filler is ~3, ~5w, ~2l or _ on a component with a label`;
  const words = entries.flatMap(wordsOf);
  const meant = nearest(word, words);
  const mayBeText = takesText(entries, settings);
  if (meant)
    return `${owner} has no setting "${written}"; did you mean ${meant}?${mayBeText ? " If it is text, quote it." : ""}`;
  if (mayBeText) return `text must be quoted; write "${written}"`;
  return `${owner} has no setting "${written}"; ${words.length > 0 ? `use one of ${words.join(", ")}` : "remove it"}`;
}

export function takesText(entries: Entry[], { columns }: Settings): boolean {
  return entries.some(([name, { type, bare }]) => type === "text" && bare && !(name in columns));
}

/** An unquoted sentence is one mistake. A misspelt setting after it is another. */
export function asPhrase(strays: Token[], entries: Entry[]): Token[] {
  const words = entries.flatMap(wordsOf);
  const end = strays.findLastIndex(({ value }) => !nearest(value, words)) + 1;
  const phrase = strays
    .slice(0, end)
    .map(({ value }) => value)
    .join(" ");
  return strays[0] && end > 1 ? [{ ...strays[0], value: phrase }, ...strays.slice(end)] : strays;
}
