import type { Client } from "../client";
import { BoardScreen } from "./board/board-screen";
import { Display } from "./display";
import { drawFrame } from "./frame";
import { readKeys } from "./keyboard";
import { Session } from "./session";

/** Resolves when the person quits or `signal` aborts. However it ends, the terminal is as it was. */
export async function runTui(client: Client, signal: AbortSignal): Promise<void> {
  const session = new Session(client, () => display.redraw());
  const display = new Display(
    (size) => drawFrame(session, size),
    (error) => session.quit(error),
  );
  const quit = (): void => session.quit();
  signal.addEventListener("abort", quit);
  const stopReading = readKeys((key) => session.press(key), quit);
  try {
    if (!signal.aborted) await session.run(new BoardScreen(session));
  } finally {
    display.close();
    stopReading();
    await session.close();
  }
}
