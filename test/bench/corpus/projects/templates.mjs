// One small shop, in six projects. A template has its finished `files`, and `faults` to lay over them:
//   discount     the bulk discount is not given, which a plain assertion catches
//   thousands    amounts lack their commas, which a helper and a fixture catch
//   receipt      the total is left out, which a snapshot or golden file catches
//   slug         a module is missing, so that its tests cannot import it
//   unstarted    that module's tests are missing too, so that the suite is green
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { applyEdits, writeAll } from "../edits.mjs";
import { JEST } from "./jest.mjs";
import { NODE_TEST } from "./node-test.mjs";
import { PYTEST, PYTEST_SRC } from "./pytest.mjs";
import { VITEST } from "./vitest.mjs";
import { WORKSPACES } from "./workspaces.mjs";

export const TEMPLATES = {
  node: NODE_TEST,
  workspaces: WORKSPACES,
  vitest: VITEST,
  jest: JEST,
  pytest: PYTEST,
  "pytest-src": PYTEST_SRC,
};

export async function createFiles(project, { files, faults, install }, fault) {
  if (fault && !faults[fault]) throw new Error(`no fault "${fault}"; there are ${Object.keys(faults).join(", ")}`);
  // The runners' caches then go with the project.
  project.env.TMPDIR = join(project.base, "tmp");
  mkdirSync(project.env.TMPDIR);
  project.write(files);
  await applyEdits(project, [writeAll(faults[fault] ?? {}), ...install]);
}
