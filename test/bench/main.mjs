// `npm run bench [name...]`: each timing is a ratio of medians, from runs that take turns with their baseline.
import { cpus } from "node:os";
import { Project } from "../support/project.mjs";
import { benchAudit } from "./audit.mjs";
import { benchClaims } from "./claims.mjs";
import { benchCorpus } from "./corpus/main.mjs";
import { benchFormal } from "./formal.mjs";
import { benchIssues } from "./issues.mjs";
import { benchLedger } from "./ledger.mjs";
import { benchStartUp } from "./start-up.mjs";

const BENCHMARKS = {
  "start-up": benchStartUp,
  claims: benchClaims,
  audit: benchAudit,
  ledger: benchLedger,
  formal: benchFormal,
  issues: benchIssues,
  corpus: benchCorpus,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
console.log(`Node ${process.version}, ${process.platform}, ${cpus().length} x ${cpus()[0].model}`);
for (const name of names) {
  if (!BENCHMARKS[name]) throw new Error(`no benchmark "${name}"; there are ${Object.keys(BENCHMARKS).join(", ")}`);
  const project = new Project();
  try {
    await BENCHMARKS[name](project);
  } finally {
    await project.remove();
  }
}
