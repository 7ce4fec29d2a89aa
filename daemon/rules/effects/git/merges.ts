// The verbs that bring in other commits. They refuse to overwrite changes, except when they give up or stash them.
import { join } from "node:path";
import { findGitFolders } from "../../../../shared/location/checkouts";
import { readIfPresent } from "../../../base/support/files";
import { toText } from "../../../storage/workspace/names";
import { FAILS, type Outcome, toEffects } from "../call";
import type { Options } from "../options";
import { isKnown } from "../unknown";
import { askGit, readDifferences } from "./queries";
import { dropStaged, forceTree } from "./trees";
import { type GitCall, isTracked, readSetting, spellGit, type Verb } from "./verb";

const OPTIONS = `abort skip continue quit autostash no-autostash s|strategy= X|strategy-option= S|gpg-sign? dry-run ff-only`;
const GIVES_UP = ["abort", "skip"];

export const MERGES: Record<string, Verb> = {
  merge: { options: `${OPTIONS} m|message= F|file= no-commit squash`, isIdle: neverStashes, play: playMerge },
  rebase: { options: `${OPTIONS} onto= x|exec= i|interactive`, isIdle: neverStashes, play: playRebase },
  pull: { options: `${OPTIONS} r rebase? no-rebase depth=`, isIdle: neverStashes, play: playPull },
  "cherry-pick": givingUp("CHERRY_PICK_HEAD"),
  revert: givingUp("REVERT_HEAD"),
  am: givingUp("rebase-apply/next"),
};

function neverStashes(options: Options): boolean {
  return options.has("continue", "quit", "dry-run", "no-autostash");
}

function givingUp(stateFile: string): Verb {
  const play = async (call: GitCall): Promise<Outcome> => {
    if (!call.options.has(...GIVES_UP)) return moveOn(call);
    const start = readState(call, "sequencer/head");
    if (readState(call, stateFile) === undefined && start === undefined) return FAILS;
    const tree = await call.checkout.readTree((call.options.has("abort") && start) || "HEAD");
    return tree ? dropStaged(call, tree) : {};
  };
  return { options: OPTIONS, isIdle: (options) => !options.has(...GIVES_UP), play };
}

async function playMerge(call: GitCall): Promise<Outcome> {
  const { options, checkout } = call;
  if (options.has("abort"))
    return readState(call, "MERGE_HEAD") === undefined ? FAILS : dropStaged(call, checkout.head);
  return stashAround(call, "merge", options.operands[0] ?? "@{upstream}");
}

async function playRebase(call: GitCall): Promise<Outcome> {
  const { options, checkout } = call;
  if (!options.has(...GIVES_UP))
    return stashAround(call, "rebase", options.get("onto") ?? options.operands[0] ?? "@{upstream}");
  const start = readState(call, "rebase-merge/orig-head") ?? readState(call, "rebase-apply/orig-head");
  const tree = start && (await checkout.readTree(options.has("abort") ? start : "HEAD"));
  return tree ? forceTree(call, tree) : FAILS;
}

/** What the pull will fetch cannot be told, so it is judged by what was last fetched. */
async function playPull(call: GitCall): Promise<Outcome> {
  const { options } = call;
  const [remote, branch] = options.operands;
  const chosen = options.has("r") ? "true" : options.has("no-rebase") ? "false" : options.get("rebase");
  const rebases = (chosen ?? (await readSetting(call, "pull.rebase")) ?? "false") !== "false";
  return stashAround(
    call,
    rebases ? "rebase" : "merge",
    !branch ? "@{upstream}" : remote === "." ? branch : `${remote}/${branch}`,
  );
}

/**
 * An autostash comes back whole, unless the incoming commits change the same file. If they change a file that the
 * branch's own commits change, the command may stop half-way, with all of the work still stashed.
 */
async function stashAround(call: GitCall, verb: "merge" | "rebase", incoming: string): Promise<Outcome> {
  const { checkout, options } = call;
  const { top, headName } = checkout;
  const changed = checkout.list().filter((entry) => isTracked(entry) && entry.work !== entry.head);
  if (changed.length === 0 || neverStashes(options) || !isKnown(incoming)) return moveOn(call);
  if (!options.has("autostash") && (await readSetting(call, `${verb}.autoStash`, "bool")) !== "true")
    return moveOn(call);
  const fork = (await askGit(top, "merge-base", "--", headName ?? "HEAD", incoming))?.trim();
  if (!fork) return moveOn(call);
  const [theirs, ours] = await Promise.all(
    [incoming, headName ?? "HEAD"].map((end) => readDifferences(top, "diff-tree", fork, end)),
  );
  if (options.has("ff-only") && ours?.size && theirs?.size) return FAILS;
  const mayConflict = [...(theirs ?? [])].some(([path, { to }]) => ours?.has(path) && ours.get(path)?.to !== to);
  const mayStop = mayConflict || (options.has("no-commit", "squash") && Boolean(theirs?.size));
  const paths = changed.map(({ path }) => path).filter((path) => mayStop || theirs?.has(path));
  call.report(toEffects(paths, "discard"), (some) => spellGit(checkout, ["stash", "push"], some));
  return moveOn(call);
}

function moveOn({ checkout, disk }: GitCall): Outcome {
  checkout.headName = undefined;
  disk.isUncertain = true;
  return {};
}

/** Reads one of the files in which git notes an operation under way. */
function readState({ checkout }: GitCall, name: string): string | undefined {
  const folder = findGitFolders(toText(checkout.top))?.own;
  return folder && readIfPresent(join(folder, name))?.trim();
}
