import { requireLarge } from "../shared/cached-bundle";

export type { Core } from "../daemon/entry";

let core: typeof import("../daemon/entry") | undefined;

/** The daemon's code, which is slow to load and is needed only when no daemon answers. */
export async function loadCore(): Promise<typeof import("../daemon/entry")> {
  core ??= requireLarge<typeof import("../daemon/entry")>("core");
  return core;
}
