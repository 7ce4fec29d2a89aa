// Where a remote-tracking ref is fetched from, by git's settings and by its record of the last fetch.
import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { ignoring } from "../../../shared/errors";
import type { GitFolders } from "../../../shared/location/checkouts";
import { findCheckoutTop } from "../../../shared/location/checkouts";
import { runGitWith } from "../../storage/workspace/git";
import { GONE } from "../../storage/workspace/names";
import { readGitFile } from "../../storage/workspace/remote-refs";

/** A branch of another repository. `address` is the same for each way to write its URL. */
export interface Source {
  address: string;
  branch: string;
}

/** Returns the user's and the repository's git settings as one text, without what may be a credential. */
export function readConfigText({ common }: GitFolders): string {
  const userFolder = process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
  return [readGitFile(userFolder, "git/config"), readGitFile(homedir(), ".gitconfig"), readGitFile(common, "config")]
    .join("\n")
    .replace(/(?<=:\/\/)[^/@\s]*@/g, "")
    .replace(/^\s*[\w-]*(header|token|pass(word)?|helper)\s*=.*[^\\]$/gim, "");
}

/** The remotes that a text of git's settings describes. */
export class Remotes {
  private readonly entries: [key: string, value: string][];

  constructor(
    private readonly root: string,
    text: string,
  ) {
    const { stdout } = runGitWith({ input: Buffer.from(text) }, root, "config", "--file", "-", "--list", "-z");
    this.entries = [...stdout.toString().matchAll(/([^\0\n]+)\n([^\0]*)\0/g)].map(([, key = "", value = ""]) => [
      key,
      value,
    ]);
  }

  listValues(key: string): string[] {
    return this.entries.filter(([each]) => each === key).map(([, value]) => value);
  }

  listNames(): string[] {
    return [...new Set(this.entries.flatMap(([key]) => /^remote\.(.+)\.url$/.exec(key)?.[1] ?? []))];
  }

  /** Returns where a remote's name or a URL leads a fetch. */
  toAddress(remote: string): string {
    return toAddress(this.root, this.rewrite(this.listValues(`remote.${remote}.url`)[0] ?? remote, "insteadof"));
  }

  listPushAddresses(remote: string): string[] {
    const urls = [this.listValues(`remote.${remote}.pushurl`), this.listValues(`remote.${remote}.url`), [remote]];
    return (urls.find(({ length }) => length > 0) ?? [])
      .flatMap((url) => [this.rewrite(url, "insteadof"), this.rewrite(url, "pushinsteadof")])
      .map((url) => toAddress(this.root, url));
  }

  /** Lists the branches that a plain fetch stores in `ref`. */
  listSources(ref: string, remotes: string[] = this.listNames()): Source[] {
    return remotes.flatMap((remote) =>
      this.listValues(`remote.${remote}.fetch`).flatMap((refspec) => {
        const [from = "", to = ""] = refspec.replace(/^\+/, "").split(":");
        const branch = mapName(ref, to, from)?.replace(/^refs\/heads\//, "");
        return branch === undefined ? [] : { address: this.toAddress(remote), branch };
      }),
    );
  }

  /** Returns a text that differs whenever a plain fetch could put something else in `ref`. */
  describeSources(ref: string): string {
    const sources = this.listSources(ref).map(({ address, branch }) => `${branch} of ${address}`);
    const detours = this.entries.filter(([key]) => /^(include(if\..*)?\.path|remote\..*\.(uploadpack|vcs))$/.test(key));
    return [...new Set([...sources, ...detours.map((entry) => entry.join(" "))])].sort().join(", ");
  }

  private rewrite(url: string, setting: string): string {
    const rules = this.entries.filter(
      ([key, prefix]) => /^url\./.test(key) && key.endsWith(`.${setting}`) && url.startsWith(prefix),
    );
    const [key, prefix = ""] = rules.sort(([, a], [, b]) => b.length - a.length)[0] ?? [];
    return key ? key.slice("url.".length, -setting.length - 1) + url.slice(prefix.length) : url;
  }
}

/** Returns what `name` becomes under one side of a refspec, or undefined if it does not match the other. */
export function mapName(name: string, pattern: string, result: string): string | undefined {
  const [start = "", end] = pattern.split("*");
  if (end === undefined) return name === pattern ? result : undefined;
  if (!name.startsWith(start) || !name.endsWith(end)) return undefined;
  return result.replace("*", () => name.slice(start.length, name.length - end.length));
}

/** Returns `host/path` or a folder's real path, so that SSH and HTTPS give the same address. */
export function toAddress(root: string, url: string): string {
  const trim = (path: string): string => path.replace(/\/*(\.git)?\/*$/, "");
  const network = /^(?!file:)(?:[\w+]+:\/\/(?:[^/@]*@)?([^/:]+)(?::\d*)?|(?:[^/@]*@)?([^/:]+):)\/*(.*)$/.exec(url);
  if (network) return trim(`${network[1] ?? network[2]}/${network[3]}`).toLowerCase();
  const path = trim(resolve(findCheckoutTop(root) ?? root, url.replace(/^file:\/\//, "")));
  const findReal = (name: string): string | undefined =>
    ignoring([...GONE, "EACCES", "ENAMETOOLONG"], () => realpathSync(name));
  return trim(findReal(`${path}.git`) ?? findReal(path) ?? path);
}

/** Lists what the last fetch brought, in this checkout and in the main one. */
export function listFetched(root: string, { own, common }: GitFolders): (Source & { commit: string })[] {
  const text = [...new Set([own, common])].map((folder) => readGitFile(folder, "FETCH_HEAD")).join("");
  const lines = [...text.matchAll(/^([0-9a-f]+)\t[^\t]*\t(?:[^'\n]*'(.*)' of )?(.*)$/gm)];
  return lines.map(([, commit = "", branch = "HEAD", url = ""]) => ({ commit, branch, address: toAddress(root, url) }));
}

/** Returns the commits that the last fetch found at one of these sources. */
export function listConfirmed(root: string, folders: GitFolders, sources: Source[]): string[] {
  return listFetched(root, folders)
    .filter((line) => sources.some(({ address, branch }) => address === line.address && branch === line.branch))
    .map(({ commit }) => commit);
}
