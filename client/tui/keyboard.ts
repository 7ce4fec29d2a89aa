import { emitKeypressEvents, type Interface, type Key as Keypress } from "node:readline";

const ESCAPE_WAIT_MS = 50;
const NAMES: Record<string, string> = { return: "enter", enter: "ctrl-j" };
/** With Alt these edit text. Before any other key, an Esc in the same chunk is a key of its own. */
const WITH_ALT: Record<string, string> = { backspace: "ctrl-w", return: "ctrl-j", b: "left", f: "right" };

export interface Key {
  /** The character, or a name such as "enter", "shift-tab", "ctrl-w" or "paste". */
  name: string;
  /** What it adds to a text that is being typed. */
  text?: string;
}

/** Gives each key by itself, however many arrive at once, and a paste as one. Returns the way to stop. */
export function readKeys(onKey: (key: Key) => void, onEnd: () => void): () => void {
  const { stdin } = process;
  let pasted: string | undefined;
  const listener = (_text: unknown, press: Keypress): void => {
    if (press.name === "paste-start") pasted = "";
    else if (pasted === undefined) for (const key of keysOf(press)) onKey(key);
    else if (press.name !== "paste-end") pasted += press.sequence;
    else {
      onKey({ name: "paste", text: pasted.replace(/\r\n?/g, "\n") });
      pasted = undefined;
    }
  };
  emitKeypressEvents(stdin, { escapeCodeTimeout: ESCAPE_WAIT_MS } as unknown as Interface);
  stdin.setRawMode(true).on("keypress", listener).on("end", onEnd).on("error", onEnd).resume();
  return () => stdin.off("keypress", listener).setRawMode(false).pause();
}

function keysOf({ sequence = "", name = "", ctrl, meta, shift }: Keypress): Key[] {
  if (/^\P{Cc}+$/u.test(sequence)) return [{ name: sequence, text: sequence }];
  if (name === "escape") return [...sequence].map(() => ({ name }));
  if (meta && WITH_ALT[name]) return [{ name: WITH_ALT[name] }];
  const afterEscape = sequence.replaceAll("\x1b", "");
  if (meta && /^\P{Cc}$/u.test(afterEscape)) return [{ name: "escape" }, { name: afterEscape, text: afterEscape }];
  return [{ name: `${ctrl ? "ctrl-" : ""}${shift ? "shift-" : ""}${NAMES[name] ?? name}` }];
}
