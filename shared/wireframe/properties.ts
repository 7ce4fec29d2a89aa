export interface Property {
  type: "text" | "number" | "flag" | "choice" | "icon" | "reference" | "ratio" | "path";
  /** Its value may be written without `key=`. */
  bare?: boolean;
  aliases?: string[];
  values?: string[];
}

export interface Component {
  props: Record<string, Property>;
  container?: boolean;
  sized?: boolean;
}

export const flag: Property = { type: "flag", bare: true };
export const text = (...aliases: string[]): Property => ({ type: "text", aliases });
export const number = (...aliases: string[]): Property => ({ type: "number", aliases });
export const icon = (...aliases: string[]): Property => ({ type: "icon", aliases });
export const reference = (...aliases: string[]): Property => ({ type: "reference", aliases });
export const bare = (property: Property): Property => ({ ...property, bare: true });
export const keyed = (property: Property): Property => ({ ...property, bare: false });

export function choice(values: string, ...aliases: string[]): Property {
  return { type: "choice", bare: true, values: values.split(" "), aliases };
}

const UNIVERSAL = {
  to: reference("href"),
  padding: number("pad"),
  scrollbar: keyed(choice("vertical horizontal both none")),
  scrollbarValue: number(),
  scrollbarHandle: number(),
};

export const fillerStyle = keyed(choice("squiggle lorem blocks"));

/** Whatever has a label can show filler in its place. */
export function leaf(props: Component["props"] = {}): Component {
  return { props: { ...props, ...(props.label && { filler: fillerStyle }), ...UNIVERSAL } };
}

export const container = (props?: Component["props"]): Component => ({ ...leaf(props), container: true });
export const sized = (component: Component): Component => ({ ...component, sized: true });

export type Entry = [name: string, property: Property];

export function named(key: string): (entry: Entry) => boolean {
  return ([name, { aliases }]) => name === key || aliases?.includes(key) === true;
}

/** The bare words that set this property. */
export function wordsOf([name, { type, bare, values = [], aliases = [] }]: Entry): string[] {
  if (!bare) return [];
  return type === "flag" ? [name, ...aliases] : values;
}
