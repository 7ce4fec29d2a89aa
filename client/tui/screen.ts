import type { Size } from "./display";
import type { Key } from "./keyboard";
import type { Line } from "./text/line";

export type KeyHint = [keys: string, action: string];

interface Pane {
  title(): string;
  hints(): KeyHint[];
  /** At most `size.height` lines. */
  lines(size: Size): Line[];
  /** The next key waits for it. What it throws is shown, and changes nothing else. */
  press(key: Key): void | Promise<void>;
}

export interface Screen extends Pane {
  /** The line under the title, which does not scroll. */
  status(): Line;
  /** Which part is in view, such as "40%". Empty if all is. */
  position(): string;
  refresh(): Promise<void>;
}

/** A box under the screen, which takes the keys while it is open. */
export type Dialog = Pane;
