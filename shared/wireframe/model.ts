import type { ComponentName } from "./components";

export type Value = string | number | boolean;

/** `*` is a weight of 1. */
export interface Size {
  unit: "px" | "percent" | "weight";
  amount: number;
}

export interface Filler {
  unit: "words" | "lines";
  amount: number;
}

export interface Settings {
  id?: string;
  /** By each property's main name, whichever alias was written. */
  props: Record<string, Value>;
  /** The column at which each property, and the id, was written. */
  columns: Record<string, number>;
  sizes: Size[];
  filler?: Filler;
}

export interface Element extends Settings {
  name: ComponentName;
  line: number;
  children: Element[];
}

export interface CustomIcon {
  name: string;
  path: string;
  grid: number;
}

export interface Frame extends Element {
  /** Those of the block's `Icons` list. */
  icons: CustomIcon[];
}

export interface Problem {
  line: number;
  column: number;
  message: string;
}

/** Records a problem on the line that is being read. */
export type Report = (column: number, message: string) => void;

export const WIREFRAME_LIMITS = {
  depth: 40,
  elements: 3000,
  frames: 50,
  number: 100_000,
  textCharacters: 3000,
} as const;

export function descendants(element: Element): Element[] {
  return element.children.flatMap((child) => [child, ...descendants(child)]);
}

/** The frames under this one, nearest first. It ends before a frame would repeat. */
export function backgroundsOf(frame: Frame, frames: readonly Frame[]): Frame[] {
  const chain = [frame];
  for (;;) {
    const wanted = chain.at(-1)?.props.background;
    const next = frames.find(({ id }) => id !== undefined && id === wanted);
    if (!next || chain.includes(next)) return chain.slice(1);
    chain.push(next);
  }
}
