// `git rm`, `git mv` and `git worktree remove`.

import { join } from "node:path";
import { findGitFolders } from "../../../../shared/location/checkouts";
import { isInside } from "../../../../shared/location/root";
import { toByteString, toText } from "../../../storage/workspace/names";
import { FAILS, type Outcome } from "../call";
import { movePath, reportMoves } from "../programs/move";
import { reportRemoval } from "../programs/remove";
import { listTransfers } from "../programs/transfer";
import { isKnown } from "../unknown";
import type { Entry } from "./checkout";
import { openCheckout } from "./checkouts";
import { listCleaned } from "./clean";
import { FROM_FILE, Pathspecs } from "./pathspecs";
import { UNMERGED } from "./queries";
import { removeSubmodules } from "./submodules";
import { Changes, type GitCall, spellGit, spellStart, type Verb } from "./verb";

export const rm: Verb = {
  options: `f|force r n|dry-run cached ignore-unmatch q|quiet ${FROM_FILE}`,
  isIdle: (options) => options.has("dry-run"),
  play: playRm,
};

export const mv: Verb = {
  options: "f|force k n|dry-run v|verbose",
  isIdle: (options) => options.has("dry-run"),
  play: playMv,
};

export const worktree: Verb = {
  options: "f|force",
  isIdle: ({ operands }) => operands[0] !== "remove",
  play: playWorktree,
};

async function playRm(call: GitCall): Promise<Outcome> {
  const { checkout, options } = call;
  const pathspecs = await Pathspecs.read(call);
  if (options.has("dry-run") || pathspecs.isEmpty) return {};
  const entries = await listIndexed(call, pathspecs.keepToFolder());
  const isFound = options.has("ignore-unmatch") || (await pathspecs.areAllFound(({ index }) => index !== undefined));
  const namesFolder = pathspecs.plainPaths.some((named) =>
    entries.some(({ path }) => path !== named && isInside(named, path)),
  );
  const isGuarded = ({ head, index, work }: Entry): boolean =>
    work !== undefined &&
    index !== UNMERGED &&
    (options.has("cached") ? index !== head && index !== work : index !== head || index !== work);
  if (!isFound || (namesFolder && !options.has("r")) || (!options.has("force") && entries.some(isGuarded)))
    return FAILS;
  if (!options.has("cached") && (await removeSubmodules(call, pathspecs.keepToFolder())) === FAILS) return FAILS;
  const changes = new Changes(checkout);
  for (const entry of entries) {
    if (!options.has("cached")) changes.setWork(entry, undefined, entry.head);
    changes.setIndex(entry, undefined);
  }
  const words = ["rm", ...options.spellWithout("r", "pathspec-from-file", "pathspec-file-nul")];
  call.report(changes.files, (paths) => spellGit(checkout, words, paths));
  return {};
}

async function playMv(call: GitCall): Promise<Outcome> {
  const { checkout, options, disk } = call;
  if (options.has("dry-run") || !options.operands.every(isKnown)) return {};
  const planned: { source: string; target: string; entries: Entry[] }[] = [];
  for (const { source = "", target } of listTransfers(call, options)) {
    const entries = await listIndexed(call, new Pathspecs({ ...call, isLiteral: true }, [source]));
    const isFree = !disk.kindOf(target) || (options.has("force") && disk.kindOf(source) !== "folder");
    if (target && isFree && entries.length > 0 && disk.kindOf(source)) planned.push({ source, target, entries });
    else if (!options.has("k")) return FAILS;
  }
  const files: string[][] = [];
  const moves: [string, string][] = [];
  for (const { source, target, entries } of planned) {
    const { moved, replaced } = await movePath(disk, source, target);
    files.push(moved, replaced);
    await checkout.catchUp();
    for (const entry of entries) {
      const path = target + entry.path.slice(source.length);
      moves.push([entry.path, path]);
      Object.assign(checkout.includeOther(path, false), { index: entry.index, work: `moved ${entry.path}` });
      entry.index = undefined;
    }
  }
  const { folder } = spellStart(checkout);
  const program = folder === disk.start ? `git mv${options.has("force") ? " -f" : ""}` : "mv";
  reportMoves(call, program, files.flat(), moves);
  return {};
}

async function playWorktree(call: GitCall): Promise<Outcome> {
  const { options, cwd, disk } = call;
  const [subcommand, name = ""] = options.operands;
  if (subcommand !== "remove") {
    disk.isUncertain = true;
    return {};
  }
  const tops = disk.territory.listCheckouts();
  const ending = tops.filter((top) => top.endsWith(`/${name}`));
  const top = ending.length === 1 ? ending[0] : tops.find((each) => each === disk.locate(cwd, name, true));
  const folders = top && disk.kindOf(top) ? findGitFolders(toText(top)) : undefined;
  const checkout = top && folders && folders.own !== folders.common ? await openCheckout(disk, top) : undefined;
  if (!top || !folders || !checkout) return {};
  const needed = disk.stat(toByteString(join(folders.own, "locked"))) ? 2 : Number(checkout.isDirty);
  if (options.all("force").length < needed) return FAILS;
  await listCleaned(checkout, top, ["-ffdx"]);
  disk.set(top, undefined);
  reportRemoval(call, checkout.listUnsaved());
  return {};
}

async function listIndexed({ checkout }: GitCall, pathspecs: Pathspecs): Promise<Entry[]> {
  for (const path of await pathspecs.ask()) if (!checkout.disk.stat(path)?.isDirectory()) checkout.include(path);
  return pathspecs.select().filter(({ index }) => index !== undefined);
}
