// Puts our hooks into one settings file, and takes them out again.
import { ignoring } from "../../../shared/errors";
import type { Keeper } from "../../../shared/keeper";
import { realPathOfFuture } from "../../../shared/location/home";
import { type FilePlace, noteEarlierFile, readEarlierFile } from "./earlier-file";
import type { HookForm } from "./hook-command";
import { HOST_CONFIGS } from "./host-configs";
import { holdsInstalledHooks, keepingEdits } from "./keep-edits";
import { isLink, readSettingsFile, removeSettingsFile, type SettingsFile, writeSettingsFile } from "./settings-file";

/** A file, and the form that our hooks take in it. */
export type Slot = HookForm & FilePlace;

/** A slot that has our hooks. */
export type Holder = Slot & SettingsFile;

/** A file that cannot be read counts as absent: we did not write it, and it must not block the others. */
export function readHolder(slot: Slot): Holder | undefined {
  const file = ignoring(["invalid_settings"], () => readSettingsFile(slot.path));
  return file && HOST_CONFIGS[slot.host].format.holdsOurs(file, slot) ? { ...slot, ...file } : undefined;
}

/** Whether the file has exactly what we would write now. */
export function isUpToDate(holder: Holder): boolean {
  return HOST_CONFIGS[holder.host].format.withOurs(holder, holder) === holder.text;
}

/** Returns whether the file changed. `beforeWriting` runs once the file is known to be one that we can edit. */
export function writeHooks(slot: Slot, keeper: Keeper, beforeWriting?: () => void): boolean {
  const { format } = HOST_CONFIGS[slot.host];
  const file = readSettingsFile(slot.path);
  const text = format.withOurs(file, slot);
  if (!holdsInstalledHooks(file.text ?? "")) {
    const isBare = format.withoutOurs({ ...file, text }, slot).isBare && !format.holdsOurs(file, slot);
    noteEarlierFile(slot, file.text === undefined || isBare ? file.text : "{}\n");
  }
  beforeWriting?.();
  if (text !== file.text) changeFile(file, slot, text, keeper);
  return text !== file.text;
}

/** `isTrackedBare`: git has the file without our hooks, so it stays even if nothing is left in it. */
export function removeHooks(slot: Slot, keeper: Keeper, isTrackedBare = false): void {
  const file = readSettingsFile(slot.path);
  const { text, isBare } = HOST_CONFIGS[slot.host].format.withoutOurs(file, slot);
  const bareText = readEarlierFile(slot) ?? (isLink(slot.path) || isTrackedBare ? text : undefined);
  changeFile(file, slot, isBare ? bareText : text, keeper);
}

/** Writes `text` to the file, or removes the file if `text` is undefined. */
function changeFile(file: SettingsFile, slot: Slot, text: string | undefined, keeper: Keeper): void {
  const { format } = HOST_CONFIGS[slot.host];
  // Whitespace is ignored, since each file has its own indentation and line ends.
  const listOurParts = (content: string | undefined, form: Slot): string[] =>
    format.ourPart({ ...file, text: content }, form).map((part) => part.replace(/\s+/g, ""));
  const others: Partial<HookForm>[] =
    typeof slot.reach === "string"
      ? [{ reach: "installed" }, { reach: "user" }]
      : [{ shared: true }, { shared: false }];
  const known = others.flatMap((other) => {
    const form = { ...slot, ...other };
    return listOurParts(format.withOurs({ ...file, text: undefined }, form), form);
  });
  const remaining = listOurParts(text, slot);
  // A hook that shares its group with the person's own is only a piece of what we would write.
  const isUnknown = (part: string): boolean =>
    !remaining.includes(part) && !known.some((whole) => whole.includes(part));
  keepingEdits(keeper, realPathOfFuture(file.path), listOurParts(file.text, slot).some(isUnknown), () =>
    text === undefined ? removeSettingsFile(file.path, slot.site?.root) : writeSettingsFile(file.path, text),
  );
}
