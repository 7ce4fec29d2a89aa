import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** A hash of the sources, set by the bundler, so that two builds of one version are told apart. */
declare const BUILD_ID: string;

/** The absolute path of one of our bundles, which all lie in one folder. */
export function bundlePath(
  name: "cli" | "core" | "daemon" | "worker" | "watcher" | "scan-helper" | "notifier" | "full-audit",
): string {
  return join(__dirname, `${name}.cjs`);
}

export function packagePath(...parts: string[]): string {
  return join(__dirname, "..", ...parts);
}

/** False once an upgrade has removed the Node or the package that this process runs from. */
export function isStillInstalled(): boolean {
  return existsSync(process.execPath) && existsSync(bundlePath("cli"));
}

export const VERSION: string = JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version;

/** A client and a daemon work together only when this is equal. */
export const BUILD: string = `${VERSION}+${BUILD_ID}`;
