import { asPhrase, repeated, strayWord, takesText, unplaced } from "./mistakes";
import type { Report, Settings } from "./model";
import { type Component, type Entry, named, type Property, wordsOf } from "./properties";
import { shown } from "./suggest";
import type { Token } from "./tokens";
import { NUMBER, readFiller, readSize, readValue } from "./values";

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
  for (const stray of takesText(entries, settings) ? asPhrase(strays, entries) : strays) {
    report(stray.column, strayWord(owner, component, settings, stray.value));
  }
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

function keylessEntry(entries: Entry[], { value, quoted }: Token): Entry | undefined {
  const keyless = entries.filter(([, property]) => property.bare);
  const ofType = (type: Property["type"]): Entry | undefined => keyless.find((entry) => entry[1].type === type);
  if (quoted) return ofType("text") ?? ofType("icon");
  if (NUMBER.test(value)) return ofType("number");
  return (
    keyless.find((entry) => wordsOf(entry).includes(value)) ?? (/^\w[\w:-]*$/.test(value) ? ofType("icon") : undefined)
  );
}
