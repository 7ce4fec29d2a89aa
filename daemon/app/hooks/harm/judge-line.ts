// Joins the rulings on a line's files into one answer. It reads nothing.
import { LIMITS } from "../../../../shared/limits";
import { nameSome } from "../../../../shared/text";
import { groupBy } from "../../../base/support/group-by";
import type { CommandEffects, FileEffect } from "../../../rules/effects/effects";
import { isDisposable } from "../../../rules/effects/predict";
import { nameLostFile } from "../../../state/journal/losses";
import { nameFiles } from "../../../state/journal/report-losses";
import { toText } from "../../../storage/workspace/names";
import { type Ruling, ruleOnFile, type Stake } from "./rules";
import type { TouchedFile } from "./stakes";

/** A narrower command with more files than this would bury the denial. */
const MAX_NARROWED_FILES = 50;

export interface Line {
  root: string;
  commands: CommandEffects[];
  files: Map<string, TouchedFile>;
  sharesFiles: boolean;
  describeAgent(id: string): string;
}

export interface LineVerdict {
  refusal?: string | undefined;
  /** What the refusal is about, if that is only others' work and all of it can be saved. `paths` are the workspace's. */
  harm?: { text: string; paths: string[] } | undefined;
  /** The uncommitted work of others that it would discard. */
  reported: { owners: string[]; paths: string[] };
  /** The files that it would overwrite or discard, and that the journal does not cover. */
  toSave: TouchedFile[];
}

type Ruled = FileEffect & Ruling & { file: TouchedFile; name: string; command: CommandEffects };

export function judgeLine(line: Line): LineVerdict {
  const ruled = line.commands.flatMap((command) =>
    command.files.flatMap((effect) => ruleOnEffect(line, command, effect)),
  );
  // A file that is moved may be deleted under its new name, which does not exist yet.
  const deletesNew = ruled.some(
    ({ action, isMoved, file }) => action === "discard" && !isMoved && file.kind === "ignored" && !file.stats,
  );
  const exposed = ruled.filter((each) => (!each.isMoved || deletesNew) && isExposed(line.root, each));
  const toSave = [...new Set(exposed.map(({ file }) => file))].filter(
    ({ stats }) => (stats?.size ?? 0) <= LIMITS.keptFileBytes,
  );
  const bytes = toSave.reduce((total, { stats }) => total + (stats?.size ?? 0), 0);
  const isTooMuch = toSave.length > LIMITS.savedIgnoredFiles || bytes > LIMITS.savedIgnoredBytes;
  if (isTooMuch)
    for (const each of exposed)
      if (each.action === "discard" && !each.isMoved && !each.parties) each.rule = "too_large";
  const reported = ruled.filter(({ rule }) => rule === "reported");
  return {
    refusal: describeDenial(line, ruled),
    harm: isTooMuch ? undefined : findMendableHarm(line, ruled),
    reported: { owners: reported.flatMap(({ parties = [] }) => parties), paths: reported.map(({ name }) => name) },
    toSave: toSave.slice(0, LIMITS.savedIgnoredFiles),
  };
}

function ruleOnEffect({ root, files, sharesFiles }: Line, command: CommandEffects, effect: FileEffect): Ruled[] {
  const file = files.get(effect.path);
  if (!file) return [];
  const isIrreplaceable = (file.stats?.size ?? 0) > LIMITS.keptFileBytes && !isDisposable(toText(file.path));
  const name = nameLostFile({ path: file.path, root: file.root === root ? undefined : file.root });
  const { holders, owners, isHeldByCaller } = file;
  const { path, action, isMoved = false } = effect;
  const stake: Stake = { action: isMoved ? "move" : action, holders, owners, isHeldByCaller, isIrreplaceable };
  const { rule, parties } = ruleOnFile(stake, sharesFiles);
  return [{ path, action, isMoved, rule, parties, file, name, command }];
}

/** Whether the file would lose content that neither git nor our journal has. */
function isExposed(root: string, { action, file }: Ruled): boolean {
  if ((action !== "discard" && action !== "rewrite") || !file.stats) return false;
  return file.kind === "uncommitted" ? file.root !== root : !isDisposable(toText(file.path));
}

function isDenied({ rule }: Ruled): boolean {
  return rule !== "allowed" && rule !== "reported";
}

function findMendableHarm(line: Line, ruled: Ruled[]): LineVerdict["harm"] {
  const denied = ruled.filter(isDenied);
  const isMendable = ({ rule, file }: Ruled): boolean =>
    rule === "work" && (file.stats?.size ?? 0) <= LIMITS.keptFileBytes;
  if (denied.length === 0 || !denied.every(isMendable)) return undefined;
  const paths = denied.flatMap(({ file }) => (file.root === line.root ? toText(file.path) : []));
  return { text: describeHarms(line, denied).join(" "), paths };
}

function describeHarms(line: Line, denied: Ruled[]): string[] {
  const groups = [...groupBy(denied, ({ rule, parties }) => `${rule} ${parties}`).values()];
  return groups.slice(0, 5).map((group) => describeHarm(line, group));
}

function describeDenial(line: Line, ruled: Ruled[]): string | undefined {
  const denied = ruled.filter(isDenied);
  if (denied.length === 0) return undefined;
  const closing = "Do not go round this with a script. If you cannot go on without it, tell the person you work for.";
  // Its committed files are not the agent's to remove either.
  const other = denied.find(({ file }) => file.root !== line.root)?.file.root;
  if (other !== undefined)
    return [...describeHarms(line, denied), `Nothing was run. Leave the worktree ${other} as it is.`, closing].join(
      "\n",
    );
  const commands = [...new Set(denied.map(({ command }) => command))].slice(0, 3);
  const narrower = commands.flatMap((command) => {
    const own = listOwnFiles(ruled.filter((each) => each.command === command));
    return own.length > 0 && own.length <= MAX_NARROWED_FILES ? command.narrow(own) : [];
  });
  return [
    ...describeHarms(line, denied),
    `Nothing was run. ${narrower.length > 0 ? "This would be allowed, since it leaves that alone" : "Name only files of your own, as in"}:`,
    ...(narrower.length > 0 ? narrower : commands.map((command) => command.narrow([]))).map((text) => `  ${text}`),
    closing,
  ].join("\n");
}

/** Lists the files that are allowed, and hold nobody else's work. */
function listOwnFiles(ruled: Ruled[]): string[] {
  const others = new Set(
    ruled.flatMap(({ rule, file, path }) => (rule !== "allowed" || file.owners.length > 0 ? path : [])),
  );
  return [...new Set(ruled.map(({ path }) => path))].filter((path) => !others.has(path));
}

function describeHarm({ describeAgent }: Line, group: Ruled[]): string {
  const { rule, parties = [] } = group[0] as Ruled;
  const files = nameFiles([...new Set(group.map(({ name }) => name))]);
  const whose = nameSome(parties.map(describeAgent));
  if (rule === "too_large")
    return `This command would discard ${files}, which git does not hold and which is too large to save.`;
  if (rule === "staging") {
    const verb = group.some(({ action }) => action === "commit") ? "commit" : "stage";
    return `This command would ${verb} ${files}, the unfinished work of ${whose}.`;
  }
  const verb = group.some(({ action, isMoved }) => action === "discard" && !isMoved) ? "discard" : "change";
  const isWork = group.some(({ file }) => file.owners.some(({ id }) => parties.includes(id)));
  return `This command would ${verb} ${files}, ${isWork ? "with the uncommitted work of" : "held by"} ${whose}.`;
}
