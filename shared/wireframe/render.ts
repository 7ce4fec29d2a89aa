import { drawFlow, type Picture } from "./flow";
import { FONT_FAMILY } from "./lettering";
import type { Frame } from "./model";
import { drawScreen, type Screen } from "./screen";
import { group, type Paint, rectangle, toXml } from "./shapes";

const MARGIN = 12;

/** One standalone SVG document that shows the visible frames of a block. */
export function renderWireframe(
  frames: Frame[],
  theme: "light" | "dark",
): { svg: string; width: number; height: number } {
  const visible = frames.filter(({ props }) => props.visible !== false);
  const screens = (visible.length > 0 ? visible : frames).map((frame) => drawScreen(frame, frames));
  const direction = frames.find(({ props }) => props.direction)?.props.direction === "LR" ? "LR" : "TB";
  const { width, height, shapes } = screens.length > 1 ? drawFlow(screens, direction) : alone(screens[0]);

  const attributes: Paint = {
    xmlns: "http://www.w3.org/2000/svg",
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    fill: "none",
    "font-family": FONT_FAMILY,
    "stroke-linecap": "round",
    "stroke-linejoin": "round",
  };
  const backdrop = rectangle({ x: 0, y: 0, w: width, h: height }, { fill: "canvas" });
  return { svg: toXml({ tag: "svg", attributes, content: [backdrop, ...shapes] }, theme), width, height };
}

function alone(screen: Screen | undefined): Picture {
  const { width = 0, height = 0, shapes = [] } = screen ?? {};
  return {
    width: width + 2 * MARGIN,
    height: height + 2 * MARGIN,
    shapes: [group({ transform: `translate(${MARGIN} ${MARGIN})` }, shapes)],
  };
}
