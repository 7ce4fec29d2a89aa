import { basename, dirname, resolve } from "node:path";
import { listCheckoutTops } from "../../../shared/location/checkouts";
import { isInside } from "../../../shared/location/root";
import { readGitBytes } from "../../storage/workspace/git";
import { ALWAYS_IGNORED, IgnoreRules } from "../../storage/workspace/ignore-rules";
import { toByteString, toText } from "../../storage/workspace/names";
import { isDisposable } from "./disposable";
import type { KnownFiles } from "./effects";

const MAX_LISTING_BYTES = 200_000_000;

/** The topmost ignored files and folders, and the folders above them. */
type Ignored = Record<"entries" | "above", Set<string>>;

/** Lists the folders above an absolute path, the nearest first, up to `top` and without it. */
export function listFoldersAbove(path: string, top: string = "/"): string[] {
  const folders: string[] = [];
  for (let end = path.lastIndexOf("/"); end > top.length; end = path.lastIndexOf("/", end - 1))
    folders.push(path.slice(0, end));
  return folders;
}

/** Paths are absolute byte strings. */
export class Territory {
  readonly root: string;
  private tops: string[] | undefined;
  private uncommittedPlaces: Set<string> | undefined;
  private ignored: Promise<Ignored> | undefined;
  private readonly rules = new Map<string, IgnoreRules>();
  private readonly skipped = new Map<string, boolean>();

  constructor(readonly known: KnownFiles) {
    this.root = toByteString(known.root);
  }

  holds(path: string): boolean {
    return isInside(this.root, path) || this.listCheckouts().some((top) => isInside(top, path));
  }

  /** Whether a walk through this folder can meet a file that matters. */
  isWorthEntering(folder: string): boolean {
    if (this.holds(folder)) return !this.isSkipped(folder) || this.leadsToUncommitted(folder);
    return [this.root, ...this.listCheckouts()].some((top) => isInside(folder, top));
  }

  matters(file: string): boolean {
    if (!this.holds(file) || basename(file) === ".git") return false;
    return !this.isSkipped(dirname(file)) || this.leadsToUncommitted(file);
  }

  /** Whether it is an uncommitted file of the workspace, or a folder above one. */
  leadsToUncommitted(path: string): boolean {
    this.uncommittedPlaces ??= new Set(
      [...this.known.uncommitted.keys()]
        .map((name) => `${this.root}/${name}`)
        .flatMap((file) => [file, ...listFoldersAbove(file)]),
    );
    return this.uncommittedPlaces.has(path);
  }

  /** Whether it is an ignored file that cannot be made again, or a folder that may hold one. It starts git once. */
  async leadsToIgnored(path: string): Promise<boolean> {
    this.ignored ??= this.listIgnored();
    const { entries, above } = await this.ignored;
    if (above.has(path)) return true;
    return !isDisposable(basename(path)) && [path, ...listFoldersAbove(path)].some((each) => entries.has(each));
  }

  /** Lists the tops of the repository's checkouts, without starting git. */
  listCheckouts(): string[] {
    this.tops ??= listCheckoutTops(this.known.root).map(toByteString);
    return this.tops;
  }

  private async listIgnored(): Promise<Ignored> {
    const args = ["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"];
    const entries = new Set<string>();
    for (const top of this.listCheckouts()) {
      const output = await readGitBytes(toText(top), args, Buffer.alloc(0), MAX_LISTING_BYTES).catch(() => undefined);
      for (const name of output?.toString("latin1").split("\0").slice(0, -1) ?? []) entries.add(resolve(top, name));
    }
    return { entries, above: new Set([...entries].flatMap((entry) => listFoldersAbove(entry))) };
  }

  /** Whether it is, or lies in, `.git` or an ignored folder that can be made again. */
  private isSkipped(folder: string): boolean {
    let isSkipped = this.skipped.get(folder);
    if (isSkipped === undefined) {
      const isTop = folder === this.root || this.listCheckouts().includes(folder) || !this.holds(folder);
      isSkipped = !isTop && (this.isSkipped(dirname(folder)) || this.isIgnoredAndDisposable(folder));
      this.skipped.set(folder, isSkipped);
    }
    return isSkipped;
  }

  private isIgnoredAndDisposable(folder: string): boolean {
    if (ALWAYS_IGNORED.includes(basename(folder))) return true;
    if (!isDisposable(basename(folder))) return false;
    const tops = this.listCheckouts().filter((top) => isInside(top, folder));
    const top = tops.sort((one, other) => other.length - one.length)[0] ?? this.root;
    const rules = this.rules.get(top) ?? new IgnoreRules(toText(top));
    this.rules.set(top, rules);
    return [folder, ...listFoldersAbove(folder, top)].some((path) => rules.ignores(path.slice(top.length + 1), true));
  }
}
