import type { CustomIcon } from "./model";
import { group, path, type Rect, type Shape, type Tone } from "./shapes";

const ring = (x: number, y: number, r: number): string =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const DISC = ring(12, 12, 9);
const GENERIC = `M7 4h10l3 3v10l-3 3H7l-3-3V7z${ring(12, 12, 2)}`;

/** Outlines on a grid of 24, each under the names that it stands for. */
const OUTLINES = {
  menu: "M4 6h16M4 12h16M4 18h16",
  "close clear cancel": "M6 6l12 12M18 6L6 18",
  "check done": "M5 13l4 4L19 7",
  checkcircle: `${DISC}M8 12l3 3 5-6`,
  "add addcircle": "M12 5v14M5 12h14",
  remove: "M5 12h14",
  search: `${ring(10, 10, 6)}M15 15l5 5`,
  "expandmore arrowdropdown keyboardarrowdown": "M7 10l5 5 5-5",
  "expandless arrowdropup keyboardarrowup": "M7 14l5-5 5 5",
  "chevronleft navigatebefore": "M14 7l-5 5 5 5",
  "chevronright navigatenext": "M10 7l5 5-5 5",
  arrowback: "M20 12H4M10 6l-6 6 6 6",
  arrowforward: "M4 12h16M14 6l6 6-6 6",
  "upload arrowupward": "M12 20V4M6 10l6-6 6 6",
  "download arrowdownward": "M12 4v16M6 14l6 6 6-6",
  home: "M4 11l8-7 8 7v9h-5v-6H9v6H4z",
  "person accountcircle people group": `${ring(12, 8, 4)}M4 21c0-8 16-8 16 0`,
  settings: `${ring(12, 12, 6.5)}${ring(12, 12, 2)}M12 3v2M12 19v2M3 12h2M19 12h2M5.5 5.5L7 7M17 17l1.5 1.5M5.5 18.5L7 17M17 7l1.5-1.5`,
  "star starborder": "M12 3l2.7 6 6.3.6-4.8 4.3 1.4 6.4-5.6-3.4-5.6 3.4 1.4-6.4L3 9.6 9.3 9z",
  "favorite favoriteborder": "M12 20C-3 10 7 0 12 8c5-8 15 2 0 12z",
  "edit create": "M4 20l1-5L16 4l4 4L9 19z",
  delete: "M4 7h16M9 7V4h6v3M6 7l1 13h10l1-13",
  "email mail inbox": "M3 6h18v13H3zM3 7l9 7 9-7",
  lock: "M5 11h14v9H5zM8 11V8a4 4 0 0 1 8 0v3",
  notifications: "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 20h4",
  info: `${DISC}M12 11v5M12 8v.1`,
  error: `${DISC}M12 7v6M12 16v.1`,
  warning: "M12 4l9 16H3zM12 10v4M12 17v.1",
  morevert: ring(12, 5, 1) + ring(12, 12, 1) + ring(12, 19, 1),
  morehoriz: ring(5, 12, 1) + ring(12, 12, 1) + ring(19, 12, 1),
  "filterlist filteralt sort": "M4 7h16M7 12h10M10 17h4",
  "refresh sync replay": "M19 15a7.5 7.5 0 1 1 0-6M20 4v5h-5",
  send: "M4 4l17 8-17 8 3-8zM7 12h6",
  playarrow: "M8 5l11 7-11 7z",
  pause: "M9 5v14M15 5v14",
  folder: "M3 5h7l2 3h9v11H3z",
  "description article insertdrivefile": "M6 3h8l4 4v14H6zM9 12h6M9 16h6",
  "chat comment message": "M4 5h16v11H9l-5 4z",
  "image photo": "M4 5h16v14H4zM4 17l5-6 5 6 3-3 3 3",
  "event calendartoday calendarmonth": "M4 6h16v14H4zM4 10h16M8 3v4M16 3v4",
  "schedule accesstime history": `${DISC}M12 7v5l3 2`,
  "place locationon": `M12 21C0 9 7 3 12 3s12 6 0 18z${ring(12, 10, 2)}`,
  visibility: `M2 12q10-13 20 0q-10 13-20 0${ring(12, 12, 2.5)}`,
  shoppingcart: `M3 4h3l2 11h10l2-8H7${ring(9, 19, 1)}${ring(17, 19, 1)}`,
  "dashboard apps gridview": "M4 4h6v6H4zM14 4h6v6h-6zM4 14h6v6H4zM14 14h6v6h-6z",
};
const BY_NAME = new Map(
  Object.entries(OUTLINES).flatMap(([names, outline]) => names.split(" ").map((name) => [name, outline])),
);

export function drawIcon(name: string, box: Rect, tone: Tone, own: CustomIcon[] = [], solid = false): Shape {
  const key = plain(name);
  const custom = own.find(
    (icon) => plain(icon.name) === key && icon.grid >= 1 && /^\s*m[\d\s.,+\-mlhvcsqtaze]{1,4000}$/i.test(icon.path),
  );
  const side = Math.min(box.w, box.h);
  const corner = [box.x + (box.w - side) / 2, box.y + (box.h - side) / 2].map((value) => value.toFixed(1));
  const shape = custom
    ? path([custom.path.replace(/\s/g, " ")], { fill: tone })
    : path([BY_NAME.get(key) ?? GENERIC], { stroke: tone, "stroke-width": 1.8, fill: solid ? tone : undefined });
  return group({ transform: `translate(${corner.join(" ")}) scale(${(side / (custom?.grid ?? 24)).toFixed(4)})` }, [
    shape,
  ]);
}

function plain(name: string): string {
  return name.toLowerCase().replace(/[-_ ]|(?:outlined?|rounded)$/g, "");
}
