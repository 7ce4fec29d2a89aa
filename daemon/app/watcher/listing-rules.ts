// Tells which paths `listFiles` would list, without listing any others. Paths are byte strings.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { UserError } from "../../../shared/errors";
import { isLinkedWorktree } from "../../../shared/location/checkouts";
import { CONTROL_DIR, isInside } from "../../../shared/location/root";
import { runGit, runGitWith } from "../../storage/workspace/git";
import { ALWAYS_IGNORED, IgnoreRules } from "../../storage/workspace/ignore-rules";
import { toText } from "../../storage/workspace/names";
import { listAncestors } from "../../storage/workspace/tree";
import { createExcludeTest, listRuleFiles, type RuleFile, stampGitState, stampRuleFiles } from "./rule-files";

type Kind = "files" | "folders";

/** What decides a listing, beside the .gitignore files in the folder itself. */
interface Facts {
  lister: "git" | "walk" | "nobody";
  /** The files that git tracks although a rule matches them. */
  forced: string[];
  /** The repositories inside that are listed in their own turn. */
  nested: string[];
  ruleFiles: RuleFile[];
  ruleStamp: string;
}

const CHECK_IGNORE = ["check-ignore", "--no-index", "-z", "--stdin"];
const LIST_FILES = ["--literal-pathspecs", "ls-files", "-z", "--cached", "--exclude-standard"].concat(
  ALWAYS_IGNORED.map((name) => `--exclude=${name}`),
);

/** The rules of one repository or plain folder, and of those in it. Its methods throw `scan_failed` if git fails. */
export class ListingRules {
  private readonly place: string;
  private readonly facts: Facts;
  private readonly forced: Record<Kind, Set<string>>;
  private readonly nested: Map<string, ListingRules>;
  private gitStamp: string;

  /** `checkouts` are the folders that may hold a `.git`. They, like all paths here, are relative to `folder`. */
  constructor(
    root: string,
    private readonly folder: string,
    private readonly checkouts: string[],
  ) {
    this.place = join(root, toText(folder));
    this.gitStamp = stampGitState(this.place);
    this.facts = this.readFacts();
    const { forced, nested } = this.facts;
    this.forced = { files: new Set(forced), folders: new Set([...forced.flatMap(listAncestors), ...nested]) };
    this.nested = new Map(nested.map((top) => [top, new ListingRules(this.place, top, listBelow(top, checkouts))]));
  }

  /** Whether these rules still hold. It starts git only if the index or the settings were written. */
  isCurrent(): boolean {
    const gitStamp = stampGitState(this.place);
    if (gitStamp !== this.gitStamp && JSON.stringify(this.readFacts()) !== JSON.stringify(this.facts)) return false;
    this.gitStamp = gitStamp;
    const { ruleFiles, ruleStamp } = this.facts;
    return stampRuleFiles(ruleFiles) === ruleStamp && [...this.nested.values()].every((rules) => rules.isCurrent());
  }

  /** Returns the files that would be listed, or the folders in which any may be. */
  dropIgnored(paths: string[], kind: Kind): string[] {
    if (this.facts.lister === "nobody") return [];
    const own = paths.filter((path) => !listAncestors(path).some((folder) => this.nested.has(folder)));
    const inner = [...this.nested].flatMap(([top, rules]) =>
      rules.dropIgnored(listBelow(top, paths), kind).map((path) => `${top}/${path}`),
    );
    const isForced = (path: string): boolean => this.forced[kind].has(path);
    const open = own.filter((path) => !isForced(path) && !path.split("/").some((n) => ALWAYS_IGNORED.includes(n)));
    const listed = this.facts.lister === "git" ? this.dropByGit(open, kind) : this.dropByWalk(open, kind);
    return [...own.filter(isForced), ...listed, ...inner];
  }

  private readFacts(): Facts {
    const { place } = this;
    const none = { forced: [], nested: [], ruleFiles: [], ruleStamp: "" };
    if (this.folder && isLinkedWorktree(place)) return { ...none, lister: "nobody" };
    const tops = this.checkouts.filter(
      (top) => top && !isInside(CONTROL_DIR, top) && existsSync(join(place, toText(top), ".git")),
    );
    // The rules above the workspace also decide whether git has a say in it.
    const ruleFiles = listRuleFiles(place);
    const rules = { ruleFiles, ruleStamp: stampRuleFiles(ruleFiles) };
    if (!this.isListedByGit()) {
      const outermost = tops.filter((top) => !listAncestors(top).some((folder) => tops.includes(folder)));
      return { ...rules, lister: "walk", forced: [], nested: this.dropByWalk(outermost, "folders") };
    }
    const entries = new Set(tops.length > 0 ? this.listWithGit([...LIST_FILES, "-o", "--", ...tops.map(toText)]) : []);
    const nested = tops.filter((top) => entries.has(top) || entries.has(`${top}/`));
    return { ...rules, lister: "git", forced: this.listWithGit([...LIST_FILES, "--ignored"]), nested };
  }

  private isListedByGit(): boolean {
    const { place } = this;
    return existsSync(`${place}/.git`)
      ? runGit(place, "rev-parse", "--git-dir").status === 0
      : runGit(place, "check-ignore", "--quiet", "--no-index", place).status === 1;
  }

  /** Git is asked only about what may be ignored. A file that is wrongly taken for listed only costs a needless copy. */
  private dropByGit(paths: string[], kind: Kind): string[] {
    const isExcluded = createExcludeTest(this.place, this.facts.ruleFiles);
    const plain = new Set(kind === "files" ? this.dropByWalk(paths, kind).filter((path) => !isExcluded(path)) : []);
    // The dot keeps a name that begins with a colon from being read as a pathspec's magic.
    const input = Buffer.from(paths.map((path) => (plain.has(path) ? "" : `./${path}\0`)).join(""), "latin1");
    const ignored = new Set(input.length > 0 ? this.listWithGit(CHECK_IGNORE, input) : []);
    return paths.filter((path) => !ignored.has(`./${path}`));
  }

  private dropByWalk(paths: string[], kind: Kind): string[] {
    const rules = new IgnoreRules(this.place);
    return paths.filter(
      (path) =>
        !listAncestors(path).some((folder) => rules.ignores(folder, true)) && !rules.ignores(path, kind === "folders"),
    );
  }

  private listWithGit(args: string[], input?: Buffer): string[] {
    const { status, stdout, stderr } = runGitWith(input ? { input } : {}, this.place, ...args);
    // Status 1 is how check-ignore says "none".
    if (status === 0 || status === 1) return stdout.toString("latin1").split("\0").slice(0, -1);
    throw new UserError("scan_failed", `git cannot tell what is ignored in ${this.place}: ${stderr}`);
  }
}

function listBelow(folder: string, paths: string[]): string[] {
  return paths.flatMap((path) => (path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : []));
}
