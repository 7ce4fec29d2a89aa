import { plural } from "../../../shared/text";
import type { Dialog } from "../screen";
import type { Session } from "../session";
import { hang } from "../text/wrap";
import { Reading } from "./reading";

/** Unlike a notice, it outlasts the keys that were pressed while the person waited. */
export function warningsDialog(session: Session, warnings: string[]): Dialog {
  const reading = new Reading((width) => warnings.flatMap((text) => hang("• ", [{ text, tone: "warn" }], width)));
  return {
    title: () => plural(warnings.length, "warning"),
    hints: () => [
      ["j/k", "scroll"],
      ["Esc/q", "close"],
    ],
    lines: (size) => reading.lines(size),
    press(key) {
      if (key.name === "escape" || key.name === "q") session.dialog = undefined;
      else reading.press(key);
    },
  };
}
