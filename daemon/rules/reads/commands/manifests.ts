// Runs in the files worker. Finds the packages in which a package manager runs a script.
import { dirname, join, resolve } from "node:path";
import { parseDocument } from "yaml";
import { isFile } from "../../../base/support/files";
import { parseScripts, type Scripts } from "../../guards/scripts";
import { readBounded } from "../../test-reports/files";
import { findFiles } from "../../test-reports/read-junit";

const MAX_MANIFEST_BYTES = 4 * 1024 * 1024;

export interface Package {
  folder: string;
  scripts: Scripts;
  /** Its package.json. */
  fields: { name?: unknown; workspaces?: { packages?: unknown }; c8?: unknown; nyc?: unknown };
}

/** Returns the package that holds the folder. */
export function findPackage(folder: string): Package | undefined {
  if (!isFile(join(folder, "package.json")))
    return folder === dirname(folder) ? undefined : findPackage(dirname(folder));
  const text = readBounded(join(folder, "package.json"), MAX_MANIFEST_BYTES) ?? "";
  try {
    return { folder, scripts: parseScripts(text), fields: { ...JSON.parse(text.trim()) } };
  } catch {
    return undefined;
  }
}

/** Lists the packages that the filters may select. Where that is not plain, it lists them all, with the top one. */
export function listWorkspacePackages(top: Package, filters: string[]): Package[] {
  const manifests = listWorkspaceGlobs(top).flatMap((glob) => findFiles(top.folder, join(glob, "package.json")));
  const all = manifests.flatMap((path) => findPackage(dirname(join(top.folder, path))) ?? []);
  const named = filters.map((filter) =>
    all.find(({ folder, fields }) => fields.name === filter || folder === resolve(top.folder, filter)),
  );
  if (filters.length > 0 && named.every((each) => each !== undefined)) return named;
  return all.length > 0 ? [top, ...all] : [];
}

function listWorkspaceGlobs({ folder, fields: { workspaces } }: Package): string[] {
  const settings = parseDocument(readBounded(join(folder, "pnpm-workspace.yaml"), MAX_MANIFEST_BYTES) ?? "");
  const ofPnpm = (settings.get("packages") as { toJSON?(): unknown } | undefined)?.toJSON?.();
  return [workspaces?.packages ?? workspaces, ofPnpm]
    .flat()
    .filter((glob): glob is string => typeof glob === "string" && !glob.startsWith("!"));
}
