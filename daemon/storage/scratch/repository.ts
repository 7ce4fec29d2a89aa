// Each repository in a copy is one of its own, which only reads the objects of the real one.
import { copyFileSync, existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ignoring } from "../../../shared/errors";
import { isInside } from "../../../shared/location/root";
import { readGitLine, readWorkTreeTop, runGit } from "../workspace/git";
import { readPlainRepository } from "../workspace/plain-repository";

/** Settings that name the real repository's folders, or say how its files are stored. */
const NOT_COPIED =
  /^(core\.(worktree|bare|fsmonitor)|extensions\.(worktreeconfig|refstorage)|include(if\..*)?\.path|lfs\.storage|remote\..*\.pushurl)$/;
const OWN_FILES = /^(HEAD|index|sharedindex\.\w+)$/;

/**
 * Returns the top of the project's repository, or else the project. A repository at or above `home` holds dotfiles, and
 * does not count.
 */
export function findTop(root: string, home: string | undefined): string {
  const top = readWorkTreeTop(root);
  if (!top || top === root || !isInside(top, root) || top === "/" || (home && isInside(top, home))) return root;
  return runGit(root, "check-ignore", "--quiet", "--no-index", root).status === 1 ? top : root;
}

/** Lists every checkout of the repository, by its real path. */
export function listCheckouts(top: string): string[] {
  if (readPlainRepository(top)?.top === top && !existsSync(join(top, ".git/worktrees"))) return [top];
  const list = readGitLine(top, "worktree", "list", "--porcelain") ?? "";
  return [...list.matchAll(/^worktree (.+)$/gm)].map(([, path = ""]) => path);
}

/** Gives `copy` the checkout's branches, tags, index and settings. It gets no hooks or stashes, and cannot push. */
export function borrowRepository(checkout: string, copy: string): void {
  const askGit = (...args: string[]): string | null => readGitLine(checkout, "--git-dir=.git", ...args);
  const found = readPlainRepository(checkout);
  const plain = found?.top === checkout ? found : undefined;
  const folders = plain ? [".git", ".git"] : askGit("rev-parse", "--git-dir", "--git-common-dir")?.split("\n");
  const [own, common] = folders?.map((folder) => resolve(checkout, folder)) ?? [];
  if (!own || !common) return;
  const prepareTarget = (file: string): string => {
    mkdirSync(dirname(join(copy, ".git", file)), { recursive: true });
    return join(copy, ".git", file);
  };
  const copyGitFile = (folder: string, file: string): unknown =>
    ignoring(["ENOENT", "EISDIR"], () => copyFileSync(join(folder, file), prepareTarget(file)));
  for (const folder of ["refs/heads", "refs/tags", "hooks"]) mkdirSync(prepareTarget(folder));
  writeFileSync(prepareTarget("objects/info/alternates"), `${join(common, "objects")}\n`);
  writeFileSync(
    prepareTarget("config"),
    toConfigFile(askGit("config", "--local", "--includes", "--list", "--null") ?? ""),
  );
  for (const file of readdirSync(own)) if (OWN_FILES.test(file)) copyGitFile(own, file);
  for (const file of ["info/exclude", "info/attributes", "shallow"]) copyGitFile(common, file);
  copyGitFile(own, "info/sparse-checkout");

  // Asked of git, because a repository may keep its refs in a table. A plain one's HEAD was copied above.
  if (!plain) {
    const branch = askGit("symbolic-ref", "--quiet", "HEAD");
    writeFileSync(prepareTarget("HEAD"), `${branch ? `ref: ${branch}` : askGit("rev-parse", "HEAD")}\n`);
  }
  const refs = (askGit("for-each-ref", "--format=%(objectname) %(refname) %(symref)") ?? "").split("\n");
  const packed = refs.flatMap((line) => {
    const [id, name, leadsTo] = line.split(" ");
    if (name && leadsTo) writeFileSync(prepareTarget(name), `ref: ${leadsTo}\n`);
    return name && !leadsTo && name !== "refs/stash" ? `${id} ${name}\n` : [];
  });
  writeFileSync(prepareTarget("packed-refs"), packed.join(""));
}

function toConfigFile(listing: string): string {
  const quote = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  const settings = listing.split("\0").flatMap((setting) => {
    const [, section, subsection, name, value = "true"] =
      /^([^.]+)\.(?:([^\n]*)\.)?([^.\n]+)(?:\n(.*))?$/s.exec(setting) ?? [];
    const key = setting.split("\n")[0] ?? "";
    if (!section || NOT_COPIED.test(key) || (key === "core.hookspath" && /^([/~]|\.\.)/.test(value))) return [];
    const heading = `[${section}${subsection === undefined ? "" : ` ${quote(subsection)}`}]\n`;
    return `${heading}\t${name} = ${quote(value)}\n${section === "remote" && name === "url" ? "\tpushurl = /dev/null\n" : ""}`;
  });
  return settings.join("");
}
