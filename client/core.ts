export type { Core } from "../daemon/entry";

/** The daemon's code, which is slow to load and is needed only when no daemon answers. */
export function loadCore(): Promise<typeof import("../daemon/entry")> {
  return import("../daemon/entry");
}
