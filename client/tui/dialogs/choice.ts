import { GUTTER, Pager } from "../pager";
import type { Dialog, KeyHint } from "../screen";
import type { Session } from "../session";
import type { Line } from "../text/line";
import { hang } from "../text/wrap";

export interface ChoiceRequest {
  title: string;
  options: { id: string; label: Line }[];
  chosen: string[];
  isMultiple: boolean;
  send(ids: string[]): Promise<void>;
}

export function choiceDialog(
  session: Session,
  { title, options, isMultiple, send, ...request }: ChoiceRequest,
): Dialog {
  const chosen = new Set(request.chosen);
  const pager = new Pager<string>();
  const layOut = (width: number): number => {
    const parts = options.map(({ id, label }) => ({
      id,
      value: id,
      lines: hang(tick(isMultiple, chosen.has(id)), label, width - GUTTER),
    }));
    pager.setParts(parts);
    return parts.reduce((rows, { lines }) => rows + lines.length, 0);
  };
  layOut(Number.POSITIVE_INFINITY);
  pager.select(request.chosen[0] ?? "");
  const choosing: KeyHint[] = isMultiple
    ? [
        ["Space", "tick"],
        ["Enter", "save"],
      ]
    : [["Enter", "choose"]];
  return {
    title: () => title,
    hints: () => [["j/k", "select"], ...choosing, ["Del", "no answer"], ["Esc", "close"]],
    lines: ({ width, height }) => pager.lines(Math.min(height, layOut(width))),
    async press(key) {
      const current = pager.selected ?? "";
      if (key.name === "escape" || key.name === "q") session.dialog = undefined;
      else if (key.name === "delete" || key.name === "backspace") await send([]);
      else if (key.name === " " && isMultiple) chosen.delete(current) || chosen.add(current);
      else if (key.name !== "enter" && key.name !== " ") pager.press(key);
      else await send(isMultiple ? options.map(({ id }) => id).filter((id) => chosen.has(id)) : [current]);
    },
  };
}

export function tick(isMultiple: boolean, isChosen: boolean): string {
  if (isMultiple) return isChosen ? "[x] " : "[ ] ";
  return isChosen ? "(•) " : "( ) ";
}
