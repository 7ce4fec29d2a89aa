// Mermaid measures text with inline styles, which this page forbids. So it works in a hidden frame that allows them.
import type { Theme } from "../ui/theme";

type Draw = (source: string, theme: Theme) => Promise<string>;

declare global {
  interface Window {
    drawMermaid?: Draw;
  }
}

let loading: Promise<Draw> | undefined;
let queue: Promise<unknown> = Promise.resolve();

/** One at a time, since Mermaid's settings are global. */
export function drawMermaid(source: string, theme: Theme): Promise<string> {
  const drawing = queue.then(async () => {
    loading ??= loadFrame();
    return (await loading)(source, theme);
  });
  queue = drawing.catch(() => {});
  return drawing;
}

function loadFrame(): Promise<Draw> {
  const frame = Object.assign(document.createElement("iframe"), {
    src: "/frame.html",
    className: "measuring",
    inert: true,
  });
  document.body.append(frame);
  return new Promise((resolve, reject) => {
    frame.onload = () => {
      // A frame that failed to load has another origin, and so no document.
      const draw = frame.contentDocument?.defaultView?.drawMermaid;
      if (draw) return resolve(draw);
      frame.remove();
      loading = undefined;
      return reject(new Error("Mermaid could not be loaded"));
    };
  });
}
