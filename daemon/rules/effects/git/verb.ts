// What the verbs of git share.
import { relative } from "node:path";
import { findCheckoutTop } from "../../../../shared/location/checkouts";
import { toByteString, toText } from "../../../storage/workspace/names";
import type { Call, Outcome } from "../call";
import type { FileEffect } from "../effects";
import type { Options } from "../options";
import { spellPaths, spellWords, YOUR_FILES } from "../spell";
import type { Checkout, Entry } from "./checkout";
import { askGit, INTENDED, type Version } from "./queries";

export interface GitCall extends Call {
  /** Spelled for the folder in which the line began. */
  feeder: string;
  options: Options;
  checkout: Checkout;
  /** The words of each `-c`. */
  settings: string[];
  /** Whether `--literal-pathspecs` is given. */
  isLiteral: boolean;
}

export interface Verb {
  options: string;
  /** Whether it changes nothing with these options. */
  isIdle?(options: Options): boolean;
  play(call: GitCall): Promise<Outcome>;
}

/** Collects the effects of one command as it changes the entries. */
export class Changes {
  readonly files: FileEffect[] = [];

  constructor(private readonly checkout: Checkout) {}

  /** `head` is what HEAD will have. A committed file that follows it loses nothing. */
  setWork(entry: Entry, version: Version, head: Version): void {
    if (entry.work === version) return;
    const follows = entry.work === entry.head && version === head;
    if (!follows && (entry.work !== undefined || entry.head !== undefined))
      this.files.push({ path: entry.path, action: "discard" });
    entry.work = version;
    this.checkout.disk.set(entry.path, version === undefined ? undefined : "file");
  }

  setIndex(entry: Entry, version: Version): void {
    if (entry.index !== version && version !== entry.head && version !== INTENDED)
      this.files.push({ path: entry.path, action: "stage" });
    entry.index = version;
  }
}

export function isTracked({ index, head }: Entry): boolean {
  return index !== undefined || head !== undefined;
}

export function isUntracked({ index, work, isIgnored }: Entry): boolean {
  return index === undefined && work !== undefined && !isIgnored;
}

export async function readSetting(
  { cwd, settings }: Pick<GitCall, "cwd" | "settings">,
  name: string,
  type?: "bool",
): Promise<string | undefined> {
  return (await askGit(cwd, ...settings, "config", ...(type ? [`--type=${type}`] : []), "--get", name))?.replace(
    /\n$/,
    "",
  );
}

/** Returns the folder that a narrower command runs in, and the words that start git there. */
export function spellStart({ disk, top }: Checkout): { folder: string; git: string } {
  const isInside = toByteString(findCheckoutTop(toText(disk.start)) ?? "") === top;
  return isInside
    ? { folder: disk.start, git: "git" }
    : { folder: top, git: `git -C ${spellPaths(disk.start, [top])}` };
}

/** Spells a git command for exactly these files. */
export function spellGit(checkout: Checkout, words: string[], paths: string[]): string {
  const { folder, git } = spellStart(checkout);
  const pathspecs = paths
    .map((path) => relative(folder, path))
    .map((path) => (/^:|[*?[\\]/.test(path) ? `:(literal)${path}` : path));
  return `${git} ${spellWords(words)} -- ${paths.length > 0 ? spellWords(pathspecs) : YOUR_FILES}`;
}
