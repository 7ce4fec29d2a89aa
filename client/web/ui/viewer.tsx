import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { Dialog } from "./dialog";
import { Icon, type IconName } from "./icon";
import { useWindowSize } from "./window-size";

export interface Picture {
  url: string;
  label: string;
  width: number;
  height: number;
}

const MIDDLE = { x: 0.5, y: 0.5 };
const ZOOM_STEP = 1.5;
const ZOOM_LEVELS = { least: -2, most: 5 };

/** Pictures over the whole window, one at a time. */
export function Viewer({
  pictures,
  first,
  onClose,
}: {
  pictures: Picture[];
  first: number;
  onClose(): void;
}): ReactNode {
  const [{ index, level }, show] = useState({ index: first, level: 0 });
  const { width, height } = useWindowSize();
  const stage = useRef<HTMLDivElement>(null);
  /** The point in the middle of the window, as shares of the picture's width and height. */
  const centre = useRef(MIDDLE);
  useLayoutEffect(() => scrollToCentre(stage.current, centre.current), [index, level]);
  const picture = pictures[index];
  if (!picture) return null;
  const fitted = Math.min(2, (width - 48) / picture.width, (height - 120) / picture.height);
  const scale = fitted * ZOOM_STEP ** level;
  function step(by: number): void {
    centre.current = MIDDLE;
    show({ index: (index + by + pictures.length) % pictures.length, level: 0 });
  }
  function zoom(by: number): void {
    centre.current = centreOf(stage.current);
    show({ index, level: Math.min(ZOOM_LEVELS.most, Math.max(ZOOM_LEVELS.least, level + by)) });
  }
  const keys: Record<string, () => void> = {
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    "+": () => zoom(1),
    "=": () => zoom(1),
    "-": () => zoom(-1),
    "0": () => zoom(-level),
  };
  function onKeyDown(event: KeyboardEvent): void {
    if (!keys[event.key] || event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key !== "+"))
      return;
    event.preventDefault();
    keys[event.key]?.();
  }
  return (
    <Dialog label="Viewer" className="viewer" onClose={onClose} onKeyDown={onKeyDown}>
      <header>
        <span className="grow caption" aria-live="polite">
          {picture.label}
        </span>
        <Tool icon="left" label="Previous" onClick={() => step(-1)} />
        <span className="faint">
          {index + 1} of {pictures.length}
        </span>
        <Tool icon="right" label="Next" onClick={() => step(1)} />
        <Tool icon="minus" label="Zoom out" onClick={() => zoom(-1)} />
        <span className="faint">{Math.round(scale * 100)}%</span>
        <Tool icon="plus" label="Zoom in" onClick={() => zoom(1)} />
        <Tool icon="close" label="Close" onClick={onClose} />
      </header>
      <div ref={stage} className="stage" tabIndex={-1} data-autofocus>
        <img
          src={picture.url}
          alt={picture.label}
          width={Math.round(picture.width * scale)}
          referrerPolicy="no-referrer"
        />
      </div>
    </Dialog>
  );
}

function centreOf(stage: HTMLElement | null): typeof MIDDLE {
  if (!stage) return MIDDLE;
  const { scrollLeft, scrollTop, clientWidth, clientHeight, scrollWidth, scrollHeight } = stage;
  return { x: (scrollLeft + clientWidth / 2) / scrollWidth, y: (scrollTop + clientHeight / 2) / scrollHeight };
}

function scrollToCentre(stage: HTMLElement | null, { x, y }: typeof MIDDLE): void {
  stage?.scrollTo(x * stage.scrollWidth - stage.clientWidth / 2, y * stage.scrollHeight - stage.clientHeight / 2);
}

function Tool({ icon, label, onClick }: { icon: IconName; label: string; onClick(): void }): ReactNode {
  return (
    <button type="button" className="quiet square" aria-label={label} title={label} onClick={onClick}>
      <Icon name={icon} />
    </button>
  );
}
