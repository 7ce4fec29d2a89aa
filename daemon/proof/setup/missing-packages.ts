// Whether a check failed only because a linked worktree has not been given its packages yet.
import { join } from "node:path";
import { ignoring } from "../../../shared/errors";
import { nameSome, quoteCommand } from "../../../shared/text";
import { readIfPresent } from "../../base/support/files";
import type { Services } from "../../state/context/services";
import { PACKAGES_FACT, SETUP_RUN_FACT } from "../../state/context/setup-facts";
import { findSetupCommand } from "../../storage/workspace/package-managers";
import { listFolder } from "../../storage/workspace/tree";
import { adviseOnSetup } from "./advice";
import { isInLinkedWorktree, listHomes, listInstalled } from "./installed";
import { LANGUAGES, type Language, listMissingNames } from "./languages";

/** Each is looked for in the lock files. */
const MAX_NAMES = 50;

export interface Worktree {
  root: string;
  /** The main checkout, which shows what an installation would bring. */
  main: string;
  /** The folders in which it has had packages. */
  seen: string[];
  /** The setup command waits or has failed, so what is installed may be only a part. */
  isUnfinished: boolean;
}

/** What a check that did not pass has said. */
export interface Complaint {
  output: string;
  hasFailedTests: boolean;
  /** It was not run, since its programs are not the sealed ones. */
  isOfToolchain?: boolean;
}

/** Returns the cause and the fix, if the failure says nothing about the work. */
export function explainMissingPackages(services: Services, complaint: Complaint): string | undefined {
  if (!isInLinkedWorktree(services)) return undefined;
  const { root } = services.workspace;
  const state = services.ledger.state();
  const advice = adviseOnSetup(root, state.get(SETUP_RUN_FACT)?.data);
  const seen = Object.keys(state.get(PACKAGES_FACT)?.data.folders ?? {});
  const main = services.repository.workspace.root;
  const names = findMissingPackages({ root, main, seen, isUnfinished: advice !== undefined }, complaint);
  if (!names) return undefined;
  const cause = `the dependencies are not installed in this worktree${names.length > 0 ? `, so ${nameSome(names)} cannot be found` : ""}`;
  const command = findSetupCommand(root);
  const install = `Install them there${command ? `: ${typeof command === "string" ? command : quoteCommand(command)}` : ""}`;
  return `${cause}. ${advice ?? `${install}. A sealed "setup" command in .plan-auditor/supervisor.json does that for each new worktree`}`;
}

/** Returns the packages that an installation would bring, which may go unnamed. Undefined if the failure is another. */
export function findMissingPackages(worktree: Worktree, complaint: Complaint): string[] | undefined {
  const { root, main, seen, isUnfinished } = worktree;
  const installed = listInstalled(root);
  if (seen.some((folder) => !installed.includes(folder))) return undefined;
  if (complaint.isOfToolchain)
    return listInstalled(main).some((folder) => !installed.includes(folder)) ? [] : undefined;
  const listNames = (language: Language): string[] => listMissingNames(language, complaint.output).slice(0, MAX_NAMES);
  const named = [...new Set(LANGUAGES.flatMap(listNames))];
  if (named.length === 0) return isUnfinished && installed.length === 0 && !complaint.hasFailedTests ? [] : undefined;
  const awaited = LANGUAGES.flatMap((language) => listAwaited(worktree, language, listNames(language)));
  return named.every((name) => awaited.includes(name)) ? named.filter(Boolean) : undefined;
}

/** Keeps the names that this language's installation would bring, if the worktree still lacks that. */
function listAwaited({ root, main, isUnfinished }: Worktree, language: Language, names: string[]): string[] {
  if (names.length === 0) return [];
  const [here, there] = [listInstalled(root, [language]), listInstalled(main, [language])];
  const isFresh = here.length === 0 || isUnfinished;
  const lacking = there.filter((folder) => isFresh || !here.includes(folder));
  // The worktree's own manifests do not count, since a line in one does not make a package exist.
  const declared = isFresh
    ? [...readAll(main, language.manifests), ...[main, root].flatMap((each) => readAll(each, language.lockFiles))]
    : [];
  return names.filter((name) => {
    if (name === "") return lacking.length + declared.length > 0;
    const declaration = new RegExp(language.declaration(name.replaceAll(".", "\\.")), "im");
    return (
      lacking.some((folder) => language.has(join(main, folder), name)) ||
      declared.some((text) => declaration.test(text))
    );
  });
}

function readAll(root: string, names: RegExp): string[] {
  return listHomes(root).flatMap((home) =>
    listFolder(join(root, home))
      .filter((name) => names.test(name))
      .flatMap((name) => ignoring(["EISDIR", "EACCES"], () => readIfPresent(join(root, home, name))) ?? []),
  );
}
