// Which packages a linked worktree has, and has had. One that was removed is not one that was never installed.
import { dirname, join, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { findCheckoutTop } from "../../../shared/location/checkouts";
import { isInside } from "../../../shared/location/root";
import type { Services } from "../../state/context/services";
import { PACKAGES_FACT, type PackagesSeen } from "../../state/context/setup-facts";
import { DryLedger } from "../../storage/ledger/dry-ledger";
import { toText } from "../../storage/workspace/names";
import { listEntries } from "../../storage/workspace/tree";
import { LANGUAGES, type Language } from "./languages";

/** A root with more folders than this is not searched through at every command. */
const MAX_SUBFOLDERS = 40;

export function isInLinkedWorktree({ target, ledger, repository }: Services): boolean {
  return target.kind === "workspace" && !(ledger instanceof DryLedger) && repository !== ledger;
}

/** Lists where a project in `root` may have manifests and packages: there, above it in the checkout, and just below. */
export function listHomes(root: string): string[] {
  const top = findCheckoutTop(root) ?? root;
  const homes = [""];
  for (let folder = root; folder !== top && isInside(top, folder); folder = dirname(folder))
    homes.push(relative(root, dirname(folder)));
  const below = listEntries(root, "").filter(({ path, kind }) => kind === "folder" && !/^\.|^node_modules$/.test(path));
  return [...homes, ...below.slice(0, MAX_SUBFOLDERS).map(({ path }) => toText(path))];
}

/** Lists the folders that hold packages, relative to `root`. */
export function listInstalled(root: string, languages: Language[] = LANGUAGES): string[] {
  const homes = listHomes(root);
  return languages.flatMap(({ folders, isInstalled }) =>
    homes
      .flatMap((home) => folders.map((name) => join(home, name)))
      .filter((folder) => isInstalled(join(root, folder))),
  );
}

/**
 * Records the folders that hold packages now. One that has gone is put down to `suspect`. With null it went between
 * turns, and is forgotten. With undefined it is left for a hook to judge.
 */
export async function notePackages({ ledger, workspace }: Services, suspect?: string | null): Promise<void> {
  const installed = listInstalled(workspace.root);
  const isNews = (seen: PackagesSeen | undefined): PackagesSeen | undefined => {
    const folders = updateSeen(seen?.folders ?? {}, installed, suspect);
    return isDeepStrictEqual(folders, seen?.folders ?? {}) ? undefined : { folders };
  };
  if (!isNews(ledger.state().get(PACKAGES_FACT)?.data)) return;
  await ledger.write(({ state, append }) => {
    const data = isNews(state.get(PACKAGES_FACT)?.data);
    if (data) append({ type: "setup.packages_seen", actor: "supervisor", data, sets: PACKAGES_FACT });
  });
}

export function updateSeen(
  seen: PackagesSeen["folders"],
  installed: string[],
  suspect: string | null | undefined,
): PackagesSeen["folders"] {
  const kept = Object.entries(seen).filter(([, remover]) => remover !== null || suspect !== null);
  return Object.fromEntries([
    ...kept.map(([folder, remover]) => [folder, remover ?? suspect ?? null]),
    ...installed.map((folder) => [folder, null]),
  ]);
}
