// Remembers that a settings file was there before our hooks, so that uninstalling leaves it even when it is empty.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { ignoring } from "../../../shared/errors";
import { shortHash } from "../../../shared/location/identity";
import { stateUnavailable } from "../../../shared/location/state-dir";
import { locateWorkspace } from "../../../shared/location/workspace";
import type { Site } from "./installer";

export interface FilePlace {
  path: string;
  /** The state folder. */
  home: string;
  /** The workspace that has the file. Undefined for one of the user's own settings. */
  site?: Site | undefined;
}

/** `bareText` is what the file is to hold again when nothing else is left. Undefined if there was no file. */
export function noteEarlierFile(place: FilePlace, bareText: string | undefined): void {
  const note = noteOf(place);
  try {
    rmSync(note, { force: true });
    if (bareText === undefined) return;
    mkdirSync(dirname(note), { recursive: true, mode: 0o700 });
    writeFileSync(note, bareText, { mode: 0o600 });
  } catch (error) {
    throw stateUnavailable(dirname(note), error);
  }
}

export function readEarlierFile(place: FilePlace): string | undefined {
  return ignoring(["ENOENT"], () => readFileSync(noteOf(place), "utf8"));
}

/** A workspace may be moved, and the person's own settings serve several. */
function noteOf({ path, home, site }: FilePlace): string {
  const folder = site ? locateWorkspace(site.root, site.env).stateDir : home;
  return join(folder, "earlier-settings", shortHash(site ? relative(site.root, path) : path));
}
