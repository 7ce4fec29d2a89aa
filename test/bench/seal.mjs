import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { CLI } from "../support/project.mjs";
import { interleave, printAmount, printRatio, timeNode, timeProgram } from "./measure.mjs";
import { commitSourceFiles, sourceFile } from "./workspace.mjs";

const FILES = Number((process.env.BENCH_FILES ?? "100000").split(",").at(-1));
const ROUNDS = 3;
const SETTLE_MS = 15_000;
const INIT = ["init", "--command", "node --test test/a.test.mjs", "--no-hooks"];

/** The first minute in a large repository. It reads /proc, so it needs Linux. */
export async function benchSeal(project) {
  project.write({ "test/a.test.mjs": 'import test from "node:test";\ntest("a", () => {});\n' });
  commitSourceFiles(project, FILES);
  // Git reads again each file that is as new as its index.
  await setTimeout(2000);
  project.git("status");
  const [index, state, git] = [join(project.base, "index"), project.env.PLAN_AUDITOR_HOME, project.path(".git")];
  const gitMegabytes = measureDisk(git);
  const forgetSeal = () => {
    for (const folder of [join(state, "workspaces"), project.path(".plan-auditor"), join(git, "plan-auditor-pins")])
      rmSync(folder, { recursive: true, force: true });
  };

  const times = await interleave(ROUNDS, {
    baseline() {
      rmSync(index, { force: true });
      return timeProgram(project, ["git", "add", "-A"], { env: { GIT_INDEX_FILE: index } });
    },
    measured() {
      forgetSeal();
      return timeNode(project, [CLI, ...INIT]) + timeNode(project, [CLI, "plan", "verify", "--no-baseline"]);
    },
  });
  const name = `a seal of ${FILES} files without its checks`;
  printRatio(`${name} / git add -A into an empty index`, { ...times, unit: "ms", atMost: 1.5 });
  const stored = measureDisk(state) + measureDisk(git) - gitMegabytes;
  printAmount(`${name}, stored`, { amount: stored, unit: "MB", atMost: 50 });

  forgetSeal();
  const { pid } = (await project.ok("supervisor start")).json;
  const sealMs = timeNode(project, [CLI, ...INIT, "--seal"]);
  printAmount("the seal with its checks", { amount: sealMs / 1000, unit: "s" });
  printAmount("its scratch copy", { amount: measureDisk(`${state}-copies`), unit: "MB" });
  project.write({ [sourceFile(0)]: "// edited" });
  await project.ok("audit");
  await setTimeout(SETTLE_MS);
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  const readMegabytes = (field) => (status.match(`${field}:\\s+(\\d+)`)[1] * 1024) / 1e6;
  printAmount("the daemon's peak memory", { amount: readMegabytes("VmHWM"), unit: "MB", atMost: 350 });
  printAmount("15 s after the seal and an audit", { amount: readMegabytes("VmRSS"), unit: "MB", atMost: 200 });
}

/** In MB, by `du`. A file counts in full even if it has a hard link outside the folder. */
function measureDisk(folder) {
  return existsSync(folder) ? (Number.parseInt(execFileSync("du", ["-sk", folder]).toString(), 10) * 1024) / 1e6 : 0;
}
