import { mkdirSync, readdirSync, readlinkSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "../../../support/project.mjs";

const INSTALLED = realpathSync(join(REPOSITORY, "node_modules"));

/** Gives the project a node_modules of its own, with a link for each of this repository's packages and programs. */
export function installPackages(project) {
  const own = project.path("node_modules");
  mkdirSync(join(own, ".bin"), { recursive: true });
  for (const name of readdirSync(INSTALLED).filter((entry) => !entry.startsWith("."))) {
    const isScope = name.startsWith("@");
    if (isScope) mkdirSync(join(own, name));
    const packages = isScope ? readdirSync(join(INSTALLED, name)).map((inner) => join(name, inner)) : [name];
    for (const each of packages) symlinkSync(join(INSTALLED, each), join(own, each));
  }
  for (const name of readdirSync(join(INSTALLED, ".bin"))) {
    symlinkSync(readlinkSync(join(INSTALLED, ".bin", name)), join(own, ".bin", name));
  }
  // Otherwise npm asks the registry for its latest version.
  project.write({ "../home/.npmrc": "update-notifier=false\n" });
}
