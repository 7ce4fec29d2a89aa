import { hash } from "node:crypto";

const FILES_PER_FOLDER = 20;

export function sourceFile(index) {
  const folder = Math.floor(index / FILES_PER_FOLDER);
  return `packages/p${Math.floor(folder / 50)}/src/m${folder % 50}/file-${index}.js`;
}

/** Commits this many files, about 4 KB each, and whatever else the project has. */
export function commitSourceFiles(project, files) {
  for (let index = 0; index < files; index++)
    project.write({ [sourceFile(index)]: `export const value = "${hash("sha256", String(index))}";\n`.repeat(45) });
  project.git("init", "-q");
  // Straight into one pack, as a clone has them.
  project.git("-c", "core.bigFileThreshold=1", "add", "-A");
  project.commitAll();
}

/** Makes a committed git project of this many files, with a proven plan. */
export async function fillWorkspace(project, files) {
  const steps = [{ id: 1, title: "it runs", verify: [{ type: "run", argv: ["true"] }] }];
  project.write({ ".plan-auditor/plan.json": { task: "a task", steps } });
  commitSourceFiles(project, files);
  await project.ok("plan verify");
  await project.ok("audit");
}
