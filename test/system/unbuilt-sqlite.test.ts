import { cpSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject } from "../support/fixtures";
import { copyPackage } from "../support/package-copy";
import { REPOSITORY } from "../support/project.mjs";

test.each([
  ["was never built", {}],
  ["cannot be loaded", { "../package/node_modules/better-sqlite3/build/Release/better_sqlite3.node": "no module" }],
])("a native module that %s is named, with the fix", async (_, files) => {
  const project = await createProject(files);
  const copy = join(project.base, "package");
  mkdirSync(join(copy, "node_modules"), { recursive: true });
  copyPackage(copy);
  for (const part of ["node_modules/better-sqlite3/lib", "node_modules/better-sqlite3/package.json"])
    cpSync(join(REPOSITORY, part), join(copy, part), { recursive: true });
  symlinkSync(join(REPOSITORY, "node_modules/bindings"), join(copy, "node_modules/bindings"));

  for (const command of ["agents register a", "supervisor start", "doctor"]) {
    const { code, stdout, stderr } = await project.cli(command, {
      program: [process.execPath, join(copy, "dist/cli.cjs")],
    });
    expect(stdout + stderr, command).toMatch(/better-sqlite3 is not built for Node.*Install plan-auditor again/s);
    expect(code).not.toBe(0);
  }
});
