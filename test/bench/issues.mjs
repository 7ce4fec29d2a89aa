import { Project } from "../support/project.mjs";
import { interleave, printRatio } from "./measure.mjs";

const ROUNDS = 9;
const [FEW, MANY] = [1000, 10_000];
const N_LOG_N = Number(((MANY * Math.log(MANY)) / (FEW * Math.log(FEW))).toFixed(1));

export async function benchIssues(project) {
  const other = new Project();
  try {
    const [few, many] = [await withBacklog(other, FEW), await withBacklog(project, MANY)];
    for (const method of ["issue.list", "issue.queue"]) {
      const time = async (client) => {
        const startedAt = performance.now();
        await client.call(method, {});
        return performance.now() - startedAt;
      };
      const times = await interleave(ROUNDS, { baseline: () => time(few), measured: () => time(many) });
      printRatio(`${method} of ${MANY} / of ${FEW}`, { ...times, unit: "ms", atMost: N_LOG_N });
    }
  } finally {
    await other.remove();
  }
}

/** Each solution touches a file of its own, one that ten share, and every fifth one that all of those share. */
async function withBacklog(project, count) {
  const ids = Array.from({ length: count }, (_, index) => `I-${index}`);
  const issues = ids.map((id, index) => ({
    id,
    title: `issue ${id}`,
    status: "planned",
    priority: 1 + (index % 5),
    bound_solution_id: `SOL-${id}-aaaa`,
  }));
  project.write({ "../backlog/issues.jsonl": issues.map((issue) => JSON.stringify(issue)).join("\n") });
  for (const [index, id] of ids.entries()) {
    const files = [`own/${index}.ts`, `shared/${Math.floor(index / 10)}.ts`, ...(index % 5 === 0 ? ["index.ts"] : [])];
    const tasks = [{ id: "T1", title: "do it", files: files.map((path) => ({ path })), test: { commands: ["true"] } }];
    project.write({ [`../backlog/solutions/${id}.jsonl`]: JSON.stringify({ id: `SOL-${id}-aaaa`, tasks }) });
  }
  await project.ok("supervisor start");
  const client = project.client();
  await client.call("issue.import", { dir: project.path("../backlog") });
  const { solutions } = await client.call("issue.queue", {});
  if (solutions.length !== count) throw new Error(`${solutions.length} of ${count} issues are in the queue`);
  return client;
}
