import type { Report, Settings } from "./model";
import type { Component, Property } from "./properties";
import { didYouMean, nearest, shown } from "./suggest";
import type { Token } from "./tokens";
import { NUMBER, readFiller, readSize, readValue } from "./values";

type Entry = [name: string, property: Property];

/** Reads what follows a component's name. */
export function readSettings(owner: string, component: Component, tokens: Token[], report: Report): Settings {
  const settings: Settings = { props: {}, columns: {}, sizes: [] };
  const entries = Object.entries(component.props);
  const strays: Token[] = [];

  for (const token of tokens) {
    const isBare = token.key === undefined && !token.quoted;
    if (isBare && takeMark(settings, component, token, report)) continue;
    const entry = token.key === undefined ? keylessEntry(entries, token) : entries.find(named(token.key));
    if (!entry) {
      if (isBare) strays.push(token);
      else report(token.column, unplaced(owner, entries, token));
      continue;
    }
    const [name, property] = entry;
    if (name in settings.columns) {
      report(token.column, repeated(owner, entries, entry, token));
      continue;
    }
    settings.columns[name] = token.column;
    const value = isBare && property.type === "flag" ? true : readValue(name, property, token, report);
    if (value !== undefined) settings.props[name] = value;
  }
  for (const stray of strays) report(stray.column, strayWord(owner, component, settings, stray.value));
  return settings;
}

/** Takes an id, a size or an amount of filler. */
function takeMark(settings: Settings, component: Component, { value, column }: Token, report: Report): boolean {
  const size = component.sized ? readSize(value) : undefined;
  const filler = component.props.label ? readFiller(value) : undefined;
  if (size) {
    if (settings.sizes.length < 2) settings.sizes.push(size);
    else report(column, "there are only two sizes, width then height; remove this one");
  } else if (filler) {
    settings.filler = filler;
  } else if (/^#./.test(value)) {
    if (settings.id !== undefined) report(column, `this line already has an id; to link, write to=${shown(value)}`);
    settings.id ??= value.slice(1);
    settings.columns.id ??= column;
  } else {
    return false;
  }
  return true;
}

function named(key: string): (entry: Entry) => boolean {
  return ([name, { aliases }]) => name === key || aliases?.includes(key) === true;
}

function keylessEntry(entries: Entry[], { value, quoted }: Token): Entry | undefined {
  const keyless = entries.filter(([, property]) => property.bare);
  const ofType = (type: Property["type"]): Entry | undefined => keyless.find((entry) => entry[1].type === type);
  if (quoted) return ofType("text") ?? ofType("icon");
  if (NUMBER.test(value)) return ofType("number");
  return (
    keyless.find((entry) => wordsOf(entry).includes(value)) ?? (/^\w[\w:-]*$/.test(value) ? ofType("icon") : undefined)
  );
}

/** The bare words that set this property. */
function wordsOf([name, { type, bare, values = [], aliases = [] }]: Entry): string[] {
  if (!bare) return [];
  return type === "flag" ? [name, ...aliases] : values;
}

function unplaced(owner: string, entries: Entry[], { key, value }: Token): string {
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

function repeated(owner: string, entries: Entry[], [name]: Entry, { key, value, quoted }: Token): string {
  if (quoted && key === undefined && entries.flatMap(wordsOf).includes(value)) {
    return `only drawn text takes quotes; write ${value} without them`;
  }
  return `${owner} has its ${name} set twice; keep one`;
}

function strayWord(owner: string, component: Component, settings: Settings, word: string): string {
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
  const takesText = entries.some(([name, { type, bare }]) => type === "text" && bare && !(name in settings.columns));
  if (meant)
    return `${owner} has no setting "${written}"; did you mean ${meant}?${takesText ? " If it is text, quote it." : ""}`;
  if (takesText) return `text must be quoted; write "${written}"`;
  return `${owner} has no setting "${written}"; ${words.length > 0 ? `use one of ${words.join(", ")}` : "remove it"}`;
}
