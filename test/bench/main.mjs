// `npm run bench [name...]`: each timing is a ratio of medians, from runs that take turns with their baseline.
import { cpus } from "node:os";
import { Project } from "../support/project.mjs";
import { benchAudit } from "./audit.mjs";
import { benchClaims } from "./claims.mjs";
import { benchCopies } from "./copies.mjs";
import { benchCorpus } from "./corpus/main.mjs";
import { benchFormal } from "./formal.mjs";
import { benchIdle } from "./idle.mjs";
import { benchIssues } from "./issues.mjs";
import { benchLedger } from "./ledger.mjs";
import { benchPlans } from "./plans.mjs";
import { benchScan } from "./scan.mjs";
import { benchSeal } from "./seal.mjs";
import { benchShell } from "./shell.mjs";
import { benchStartUp } from "./start-up.mjs";
import { benchStop } from "./stop.mjs";
import { fillWorkspace } from "./workspace.mjs";
import { benchWorktrees } from "./worktrees.mjs";

const SIZES = (process.env.BENCH_FILES ?? "10000,100000").split(",").map(Number);

/** These share one workspace of each size. */
const AT_EACH_SIZE = {
  scan: benchScan,
  idle: benchIdle,
  "start-up": benchStartUp,
  claims: benchClaims,
  shell: benchShell,
};
const ALONE = {
  stop: benchStop,
  audit: benchAudit,
  seal: benchSeal,
  copies: benchCopies,
  ledger: benchLedger,
  formal: benchFormal,
  issues: benchIssues,
  plans: benchPlans,
  worktrees: benchWorktrees,
  corpus: benchCorpus,
};

const known = Object.keys({ ...AT_EACH_SIZE, ...ALONE });
const names = process.argv.length > 2 ? process.argv.slice(2) : known;
const unknown = names.find((name) => !known.includes(name));
if (unknown) throw new Error(`no benchmark "${unknown}"; there are ${known.join(", ")}`);

console.log(`Node ${process.version}, ${process.platform}, ${cpus().length} x ${cpus()[0].model}`);
const sized = names.flatMap((name) => AT_EACH_SIZE[name] ?? []);
for (const files of sized.length > 0 ? SIZES : []) {
  console.log(`\nAt ${files} files`);
  await inProject(async (project) => {
    await fillWorkspace(project, files);
    for (const bench of sized) {
      await bench(project, files);
      await project.ok("supervisor stop");
    }
  });
  console.log();
}
for (const bench of names.flatMap((name) => ALONE[name] ?? [])) await inProject(bench);

async function inProject(bench) {
  const project = new Project();
  try {
    await bench(project);
  } finally {
    await project.remove();
  }
}
