import { rmSync } from "node:fs";
import { join } from "node:path";
import { CLI } from "../support/project.mjs";
import { interleave, printRatio, timeNode, timeProgram } from "./measure.mjs";

const ROUNDS = 21;
const FIRST_ROUNDS = 5;
/** In a smaller workspace, starting Node takes longer than all that git does. */
const TARGETS_FROM = 100_000;

export async function benchScan(project, files) {
  const target = (atMost) => ({ unit: "ms", atMost: files >= TARGETS_FROM ? atMost : undefined });
  // `doctor` exits 0 only on a PASS.
  const doctor = () => timeNode(project, [CLI, "doctor"]);
  const againstStatus = () =>
    interleave(ROUNDS, { baseline: () => timeProgram(project, ["git", "status", "--porcelain"]), measured: doctor });

  const [index, cache] = [join(project.base, "index"), join(project.client().workspace.stateDir, "file-cache")];
  const first = await interleave(FIRST_ROUNDS, {
    // Git has the objects already, so it hashes and writes none.
    baseline() {
      rmSync(index, { force: true });
      return timeProgram(project, ["git", "add", "-A"], { env: { GIT_INDEX_FILE: index } });
    },
    measured() {
      rmSync(cache, { force: true });
      return doctor();
    },
  });
  printRatio("first fingerprint / git add -A into an empty index", { ...first, ...target(0.7) });
  printRatio("doctor with no daemon / git status", { ...(await againstStatus()), ...target(4) });
  await project.ok("supervisor start");
  printRatio("doctor / git status", { ...(await againstStatus()), ...target(1.5) });
}
