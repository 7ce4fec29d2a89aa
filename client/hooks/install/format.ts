import type { Launcher } from "./launcher";
import type { SettingsFile } from "./settings-file";

/** How our hooks are written in one kind of file. Each function throws a UserError for a file that it cannot edit. */
export interface Format {
  holdsOurs(file: SettingsFile, launcher: Launcher): boolean;
  /** The file's text with our hooks as they should be now. The very same text, if they already are. */
  withOurs(file: SettingsFile, launcher: Launcher): string;
  /** `isBare`: nothing of the person's is left. */
  withoutOurs(file: SettingsFile, launcher: Launcher): { text: string; isBare: boolean };
}
