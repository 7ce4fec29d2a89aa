import { CLI } from "../support/project.mjs";
import { interleave, printRatio, timeNode } from "./measure.mjs";

const ROUNDS = 5;
const FILES = 10_000;
const CHECK_MS = 5000;

export async function benchAudit(project) {
  const isTest = (index) => index % 10 === 0;
  const files = Array.from({ length: FILES - 1 }, (_, index) => [
    `packages/p${index % 100}/${isTest(index) ? "test" : "src"}/file-${index}.js`,
    `// ${index}\n${"x".repeat(2000)}`,
  ]);
  const args = ["--test", "slow.test.js"];
  project.write({
    ...Object.fromEntries(files),
    "slow.test.js": `require("node:test")("slow", (_, done) => void setTimeout(done, ${CHECK_MS}));`,
    ".plan-auditor/plan.json": {
      task: "t",
      steps: [{ id: 1, title: "s", verify: [{ type: "run", argv: ["node", ...args] }] }],
    },
  });
  project.commitAll();
  await project.ok("plan verify");
  // Each audit is of new work, as a real one is.
  const audit = (round) => {
    project.write({ "packages/p1/src/file-1.js": `// ${round}` });
    return timeNode(project, [CLI, "audit"]);
  };
  for (const mode of ["with no daemon", "with the daemon"]) {
    if (mode === "with the daemon") await project.ok("supervisor start");
    const { baseline, measured } = await interleave(ROUNDS, {
      baseline: () => timeNode(project, args),
      measured: audit,
    });
    printRatio(`audit of ${FILES} files ${mode} / its check`, { measured, baseline, unit: "ms", atMost: 1.1 });
  }
}
