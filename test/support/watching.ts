import { collectEvents, statusOf } from "./daemon";
import { createProject, eventually, nodeCheck, PLAN, planOf } from "./fixtures";

export const FILES = {
  [PLAN]: planOf(nodeCheck("")),
  ".gitignore": "*.log\nbuild/\n",
  "src/a.ts": "",
  "src/src": "",
  "lib/deep/b.ts": "",
};

export const watcherBecomes = (project, fields) =>
  eventually(async () => (await statusOf(project)).watcher).toMatchObject(fields);

export async function watched(backend, prepare = (_) => {}) {
  const project = await createProject(FILES);
  project.commitAll();
  prepare(project);
  if (backend === "folders") {
    // Files that git tracks are counted whether they are on disk or not, which spares writing 20,000.
    const blob = project.git("rev-parse", "HEAD:src/a.ts");
    const input = Array.from({ length: 20_001 }, (_, index) => `100644 ${blob}\tmany/${index}\n`).join("");
    await project.ok("update-index --index-info", { program: ["git"], input });
  }
  await project.ok("supervisor start");
  await watcherBecomes(project, { state: "watching", backend });
  return { project, ...(await collectEvents(project)) };
}
