import { backgroundsOf, descendants, type Element, type Frame, type Problem, WIREFRAME_LIMITS } from "./model";
import { didYouMean, shown } from "./suggest";

/** Checks that every `#id` that is used names something, and that no two frames share one. */
export function checkReferences(frames: Frame[]): Problem[] {
  const problems: Problem[] = [];
  const report = (element: Element, property: string, message: string): void => {
    problems.push({ line: element.line, column: element.columns[property] ?? 1, message });
  };
  const frameIds = idsOf(frames);
  const checkFrameId = (element: Element, property: string): void => {
    const id = element.props[property];
    if (id === undefined || frameIds.includes(`#${id}`)) return;
    const written = shown(`#${id}`);
    const fix = didYouMean(written, frameIds, `add a frame "Wireframe ${written}", or remove ${property}=`);
    report(element, property, `${property}=${written} names no frame in this block; ${fix}`);
  };

  let drawn = 0;
  for (const frame of frames) {
    const first = frames.find(({ id }) => id === frame.id);
    if (frame.id !== undefined && first !== frame) {
      report(frame, "id", `the frame on line ${first?.line} is already #${shown(frame.id)}; give this one another id`);
    }
    for (const element of [frame, ...descendants(frame)]) checkFrameId(element, "to");
    checkFrameId(frame, "background");

    const backgrounds = backgroundsOf(frame, frames);
    if (frame.id !== undefined && (backgrounds.at(-1) ?? frame).props.background === frame.id && first === frame) {
      report(
        frame,
        "background",
        `#${shown(frame.id)} ends up as its own background; remove one background= of the loop`,
      );
    }
    const underneath = backgrounds.flatMap(descendants);
    const fault = anchorFault(frame, idsOf(underneath));
    if (fault) report(frame, "anchor", fault);

    const before = drawn;
    drawn += underneath.length;
    if (before <= WIREFRAME_LIMITS.elements && drawn > WIREFRAME_LIMITS.elements) {
      report(
        frame,
        "background",
        `backgrounds repeat more than ${WIREFRAME_LIMITS.elements} components; split the block`,
      );
    }
  }
  return problems;
}

function anchorFault({ props }: Frame, regions: string[]): string | undefined {
  if (props.anchor === undefined || regions.includes(`#${props.anchor}`)) return undefined;
  const written = shown(`#${props.anchor}`);
  if (props.background === undefined)
    return `anchor=${written} needs a background; add background= with the frame that holds it`;
  return `anchor=${written} names nothing in the background; ${didYouMean(written, regions, `add "Anchor ${written}" there`)}`;
}

function idsOf(elements: Element[]): string[] {
  return elements.flatMap(({ id }) => (id === undefined ? [] : [`#${id}`]));
}
