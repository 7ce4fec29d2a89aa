// Finds the checkout and the verb of a git command, through its own options and its aliases.

import { parse } from "unbash";
import { findCheckoutTop, findGitFolders } from "../../../../shared/location/checkouts";
import { isInside } from "../../../../shared/location/root";
import { toByteString, toText } from "../../../storage/workspace/names";
import type { Call, Outcome, Program } from "../call";
import { Options } from "../options";
import { spellInFolder } from "../spell";
import { listFoldersAbove } from "../territory";
import { isKnown, UNKNOWN } from "../unknown";
import { apply } from "./apply";
import { openCheckout } from "./checkouts";
import { clean } from "./clean";
import { readListing } from "./listings";
import { MERGES } from "./merges";
import { mv, rm, worktree } from "./remove";
import { checkoutIndex, readTree, reset } from "./reset";
import { restore } from "./restore";
import { add, commit } from "./stage";
import { stash } from "./stash";
import { submodule } from "./submodules";
import { checkout, switchBranch } from "./switch";
import { type GitCall, readSetting, type Verb } from "./verb";

const OPTIONS = "C= c= git-dir= work-tree= namespace= config-env= literal-pathspecs h|help v|version";
const VERBS = new Map<string, Verb>(
  Object.entries({
    ...{ add, apply, checkout, clean, commit, mv, reset, restore, rm, stash, submodule, worktree, ...MERGES },
    ...{ stage: add, switch: switchBranch, "checkout-index": checkoutIndex, "read-tree": readTree },
  }),
);
/** Git's other verbs, which no alias can replace. */
const ONLY_LOOKS =
  /^(blame|cat-file|check-\w+|count-objects|describe|diff(-\w+)?|for-each-ref|fsck|grep|help|log|ls-\w+|merge-base|name-rev|push|range-diff|reflog|rev-\w+|shortlog|show(-\w+)?|status|var|version)$/;
const OTHER_VERB =
  /^(archive|bisect|branch|bundle|clone|config|fetch|format-patch|gc|hash-object|init|notes|remote|symbolic-ref|tag|update-\w+)$/;

export const git: Program = { mayAffect, play: playGit };

function mayAffect(args: string[]): boolean {
  const [name, ...rest] = readCommand(args).words;
  if (name === undefined) return false;
  const verb = VERBS.get(name);
  if (!verb) return !ONLY_LOOKS.test(name) && !OTHER_VERB.test(name);
  const options = new Options(rest, verb.options);
  return !options.has("h", "help") && !verb.isIdle?.(options);
}

function readCommand(args: string[]): { own: Options; words: string[] } {
  const own = new Options(args, OPTIONS, true);
  return { own, words: own.has("help", "version") ? [] : own.operands };
}

async function playGit(call: Call): Promise<Outcome> {
  const { own, words } = readCommand(call.args);
  const [name = "", ...args] = words;
  const place = findPlace(call, own);
  const verb = VERBS.get(name);
  if (!verb && !ONLY_LOOKS.test(name) && (!place || OTHER_VERB.test(name))) call.disk.isUncertain = true;
  if (name === "init") playInit(call, own, args);
  if (!place || name === "" || !isKnown(name)) return {};
  const settings = own
    .all("c")
    .filter(isKnown)
    .flatMap((setting) => ["-c", setting]);
  const open = async (options: Options): Promise<GitCall | undefined> => {
    const checkout = await openCheckout(call.disk, place.top);
    return (
      checkout && {
        ...call,
        args,
        cwd: place.cwd,
        feeder: call.feeder && `${spellInFolder(call, call.feeder.replace(/ \| $/, ""))} | `,
        options,
        checkout,
        settings,
        isLiteral: own.has("literal-pathspecs"),
      }
    );
  };
  if (verb) {
    const options = new Options(args, verb.options);
    const opened = options.has("h", "help") ? undefined : await open(options);
    return opened ? verb.play(opened) : {};
  }
  if (ONLY_LOOKS.test(name) || OTHER_VERB.test(name)) return { output: () => readListing(name, args, place.cwd, open) };
  const alias = await readSetting({ cwd: place.cwd, settings }, `alias.${name}`);
  if (alias?.startsWith("!"))
    return call.run(["sh", "-c", `${alias.slice(1)} "$@"`, name, ...args], { cwd: place.top });
  if (alias) return call.run(["git", ...own.spellWithout(), ...splitAlias(alias), ...args]);
  call.disk.isUncertain = true;
  return {};
}

/** Returns the folder in which git would work and the top of its checkout, if that checkout matters. */
function findPlace(call: Call, own: Options): { cwd: string; top: string } | undefined {
  const { disk, environment } = call;
  const cwd = findFolder(call, own);
  if (!isKnown(cwd) || disk.kindOf(cwd) !== "folder" || environment.has("GIT_INDEX_FILE")) return undefined;
  const readPath = (option: string, variable: string): string | undefined => {
    const word = own.get(option) ?? (environment.has(variable) ? (environment.get(variable) ?? UNKNOWN) : undefined);
    return word ? (disk.locate(cwd, word, true) ?? UNKNOWN) : undefined;
  };
  const [gitFolder, workTree] = [readPath("git-dir", "GIT_DIR"), readPath("work-tree", "GIT_WORK_TREE")];
  const found = toByteString(findCheckoutTop(toText(cwd)) ?? UNKNOWN);
  const top = workTree ?? (gitFolder ? cwd : found);
  if (!isKnown(top) || !disk.territory.holds(top) || !disk.kindOf(`${top}/.git`) || isInside(`${top}/.git`, cwd))
    return undefined;
  // The line itself may have made or removed a repository.
  const folders = [cwd, ...listFoldersAbove(cwd)].filter((folder) => isInside(top, folder));
  if (folders.some((folder) => disk.isChanged(`${folder}/.git`) && (folder === top || disk.kindOf(`${folder}/.git`))))
    return undefined;
  // The index of one checkout with the files of another is more than can be told.
  const isItsOwn = gitFolder
    ? [`${top}/.git`, toByteString(findGitFolders(toText(top))?.own ?? "")].includes(gitFolder)
    : top === found;
  return isItsOwn ? { cwd: isInside(top, cwd) ? cwd : top, top } : undefined;
}

function findFolder({ cwd, disk }: Call, own: Options): string {
  return own.all("C").reduce((folder, word) => disk.locate(folder, word || ".", true) ?? UNKNOWN, cwd);
}

function playInit(call: Call, own: Options, args: string[]): void {
  const [word = "."] = new Options(args, "b|initial-branch= template= object-format=").operands;
  const path = call.disk.locate(findFolder(call, own), `${word}/.git`);
  if (path && !call.disk.kindOf(path)) call.disk.set(path, "folder");
}

function splitAlias(alias: string): string[] {
  const command = parse(`git ${toText(alias)}`).commands[0]?.command;
  return command?.type === "Command"
    ? command.args.map((word) => toByteString(word.type === "Word" ? word.value : word.text))
    : [];
}
