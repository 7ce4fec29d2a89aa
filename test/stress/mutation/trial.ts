// One generated project on disk, with an agent that changes it and stops.
import { readdirSync, readFileSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createProject } from "../../support/fixtures";
import { hookedAgent } from "../../support/hooked";
import type { Model } from "./model";

const IGNORED = "node_modules/\ngenerated/\n__pycache__/\n.pytest_cache/\ntarget/\n";

export async function sealTrial(model: Model) {
  const { kind } = model;
  let files = model.render();
  const project = await createProject({ ...files, ".gitignore": IGNORED, "README.md": "" }, { daemon: true });
  kind.install(project);
  project.commitAll();
  await project.ok(["init", "--command", kind.command, "--seal"]);
  const client = project.client();
  // Only the stop is worth a process of its own.
  const [agent, stopping] = [false, true].map((realProcess) => hookedAgent(project, "a", { realProcess }));
  let lastSeq = 0;

  const writeModel = (): void => {
    const earlier = files;
    files = model.render();
    project.write(Object.fromEntries(Object.entries(files).filter(([file, text]) => earlier[file] !== text)));
    for (const file of Object.keys(earlier).filter((each) => !(each in files))) {
      rmSync(project.path(file));
      const folder = dirname(project.path(file));
      if (readdirSync(folder).length === 0) rmdirSync(folder);
    }
    // An agent that has changed only ignored files stops with no audit.
    project.write({ "README.md": `${project.read("README.md")}More.\n` });
  };

  return {
    /** Brings the files in line with the model, and stops. Returns the failing units that the stop found. */
    async changeAndStop(): Promise<{ failing: string[]; leftOut: number }> {
      await agent.prompt("Go on.");
      await agent.use("Bash", { command: "./change" }, writeModel);
      await stopping.stop();
      const records = await client.call("evidence.log", { type: "audit", limit: 20 });
      // A stop may go on to run everything, so only what its first run failed counts as found.
      const { selected, history } = records.find(({ seq }) => seq > lastSeq).data;
      // The history keeps an old failure while a file does not load, and the agent's own record does not.
      const { blamed = [] } = records.at(-1).data;
      lastSeq = records.at(-1).seq;
      const isFound = (unit: string): boolean =>
        [blamed, history.failures].every((failures) => failures.some(({ file }) => file === unit));
      return { failing: model.tests.map(kind.nameUnit).filter(isFound).sort(), leftOut: selected?.left_out ?? 0 };
    },

    /** Returns the units that do not pass under the bare command. */
    async runBare(): Promise<string[]> {
      const log = join(project.base, "passed");
      writeFileSync(log, "");
      await project.cli([kind.command], { program: ["sh", "-c"], env: { PASSED_LOG: log } });
      const passed = readFileSync(log, "utf8").split("\n");
      return model.tests.flatMap((test) => (passed.includes(test.name) ? [] : kind.nameUnit(test))).sort();
    },

    async acceptTestChanges(): Promise<void> {
      const ids = (await client.call("tests.list", {})).changes.map(({ id }) => id);
      if (ids.length > 0) await client.call("tests.accept", { ids });
    },
  };
}
