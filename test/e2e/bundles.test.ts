import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { fence, MANIFEST } from "../daemon/workflow/review/bundles";
import { createProject, nodeCheck, planOf } from "../support/fixtures";
import { copyPackage } from "../support/package-copy";
import { REPOSITORY } from "../support/project.mjs";

test("plan validate lists every error, runs no check, and needs no package but the database's", async () => {
  const project = await createProject({
    "b/plan.md": `# Plan\n\n${fence("mermaid", "graph TD\nA -> B")}\n![a](a.png)\n`,
    "b/plan.json": { ...MANIFEST, title: "" },
    "b/checks.json": planOf(nodeCheck("require('fs').writeFileSync('ran', '')")),
  });
  const copy = join(project.base, "package");
  copyPackage(copy);
  mkdirSync(join(copy, "node_modules"));
  symlinkSync(join(REPOSITORY, "node_modules/better-sqlite3"), join(copy, "node_modules/better-sqlite3"));
  const validate = (path) =>
    project.cli(`plan validate ${path}`, { program: [process.execPath, join(copy, "dist/cli.cjs")] });

  const refused = await validate("b/plan.md");
  expect(refused.code).toBe(2);
  for (const place of ["b/plan.md:5: mermaid block 1", "b/plan.md:8:1: image", "b/plan.json:3: title"]) {
    expect(refused.stdout + refused.stderr).toContain(place);
  }

  project.write({ "b/plan.md": fence("mermaid", 'pie\n"a": 1'), "b/plan.json": MANIFEST });
  expect(await validate("b")).toMatchObject({ code: 0, stdout: "Plan is valid.\n" });
  expect(() => project.read("ran")).toThrow("ENOENT");
});
