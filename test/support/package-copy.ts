import { cpSync } from "node:fs";
import { join } from "node:path";
import { REPOSITORY } from "./project.mjs";

/** Copies the built package into `folder`. Its types, which are nine in ten of its files, stay out. */
export function copyPackage(folder: string): void {
  const filter = (path: string) => path !== join(REPOSITORY, "dist", "types");
  for (const part of ["dist", "systemd", "package.json"])
    cpSync(join(REPOSITORY, part), join(folder, part), { recursive: true, filter });
}
