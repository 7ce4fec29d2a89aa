// What git knows about a settings file, and the lines in info/exclude that keep one out of git.
import { basename, join, relative, resolve } from "node:path";
import { isLinkedWorktree } from "../../../shared/location/checkouts";
import { realPathOfFuture } from "../../../shared/location/home";
import { isDirectory, isInside } from "../../../shared/location/root";
import { askGit } from "../git/git";
import type { Site } from "./installer";
import { readSettingsFile, writeSettingsFile } from "./settings-file";

export class Checkout {
  private constructor(
    private readonly site: Site,
    private readonly top: string,
    private readonly excludeFile: string,
    private readonly marker: string,
  ) {}

  /** Undefined outside a git checkout, or without git. */
  static of(site: Site): Checkout | undefined {
    const ask = (...args: string[]): string | undefined => askGit(site.root, site.env, ["rev-parse", ...args]);
    const top = ask("--show-toplevel");
    const [excludeFile, gitDir] = top ? [ask("--git-path", "info/exclude"), ask("--absolute-git-dir")] : [];
    if (!top || !excludeFile || !gitDir) return undefined;
    // Worktrees share one exclude file, so each has lines of its own.
    return new Checkout(site, top, resolve(site.root, excludeFile), `# plan-auditor hooks (${basename(gitDir)})`);
  }

  /** Whether `git worktree add` made it. */
  isLinkedWorktree(): boolean {
    return isLinkedWorktree(this.top);
  }

  /** Whether the workspace is the whole of an ordinary main checkout, and so no submodule either. */
  isMainTop(): boolean {
    return this.top === this.site.root && isDirectory(join(this.top, ".git"));
  }

  /** The file's text in git's index. Undefined if it is not tracked. */
  tracked(path: string): string | undefined {
    const name = this.nameOf(path);
    return name && this.ask("cat-file", "blob", `:0:${name}`);
  }

  /** Whether `git status` would list the file, were it new. */
  shows(path: string): boolean {
    if (this.nameOf(path) === undefined) return false;
    return this.ask("check-ignore", "--quiet", "--no-index", realPathOfFuture(path)) === undefined;
  }

  /** Adds or removes our lines for `path`, and no others. Returns whether that changed anything. */
  setExcluded(path: string, isExcluded: boolean): boolean {
    const name = this.nameOf(path);
    if (name === undefined) return false;
    // A pattern cannot hold a line break, but "?" matches one.
    const lines = `${this.marker}\n/${name.replace(/[\\*?[ ]/g, "\\$&").replace(/[\r\n]/g, "?")}\n`;
    const { text = "" } = readSettingsFile(this.excludeFile);
    if (text.includes(lines) === isExcluded) return false;
    const separator = text === "" || text.endsWith("\n") ? "" : "\n";
    writeSettingsFile(this.excludeFile, isExcluded ? text + separator + lines : text.replaceAll(lines, ""));
    return true;
  }

  private ask(...args: string[]): string | undefined {
    return askGit(this.site.root, this.site.env, args);
  }

  private nameOf(path: string): string | undefined {
    const real = realPathOfFuture(path);
    return isInside(this.top, real) ? relative(this.top, real) : undefined;
  }
}
