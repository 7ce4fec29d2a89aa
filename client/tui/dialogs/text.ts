import type { Dialog, KeyHint } from "../screen";
import type { Session } from "../session";
import type { Line } from "../text/line";
import { clip, wrap } from "../text/wrap";
import { Editor } from "./editor";

const MOST_CONTEXT_ROWS = 3;
const MOST_TEXT_ROWS = 8;

export interface TextRequest {
  /** Text that is put aside with Esc comes back in the next dialog with this id. */
  id: string;
  title(): string;
  context?(width: number): Line;
  initial?: string;
  /** What Enter does. */
  verb: string;
  mayBeEmpty?: boolean;
  onTab?: { action: string; run(): void } | undefined;
  send(text: string): Promise<void>;
}

export function textDialog(session: Session, request: TextRequest): Dialog {
  const { id, title, context, initial = "", verb, mayBeEmpty, onTab, send } = request;
  const editor = new Editor(session.unsent.get(id) ?? initial);
  const tab: KeyHint[] = onTab ? [["Tab", onTab.action]] : [];
  return {
    title,
    hints: () => [["Enter", verb], ...tab, ["Ctrl-J", "new line"], ["Esc", "close"]],
    lines({ width, height }) {
      const about = context ? clip(wrap(context(width), width), Math.min(MOST_CONTEXT_ROWS, height - 2)) : [];
      return [...about, ...editor.lines({ width, height: Math.min(MOST_TEXT_ROWS, height - about.length) })];
    },
    async press(key) {
      if (key.name === "escape") {
        if (editor.text === initial) session.unsent.delete(id);
        else session.unsent.set(id, editor.text);
        session.dialog = undefined;
      } else if (key.name === "tab") onTab?.run();
      else if (key.name !== "enter") editor.press(key);
      else if (mayBeEmpty || editor.text.trim()) {
        await send(editor.text.trim());
        session.unsent.delete(id);
      } else session.tell({ text: "Type something first, or close this with Esc.", tone: "warn" });
    },
  };
}
