import { CLI } from "../support/project.mjs";
import { interleave, printRatio, timeNode } from "./measure.mjs";

const ROUNDS = 11;
const STEPS = 2048;

export async function benchFormal(project) {
  const verify = [{ type: "run", cmd: "true" }];
  const steps = Array.from({ length: STEPS }, (_, index) => ({
    id: index + 1,
    title: `step ${index + 1}`,
    depends_on: index === 0 ? [] : [index],
    covers: ["R1"],
    verify,
  }));
  project.write({ ".plan-auditor/plan.json": { task: "t", requirements: [{ id: "R1", description: "d" }], steps } });
  await project.ok("formalize compile");
  const { baseline, ...commands } = await interleave(ROUNDS, {
    baseline: () => timeNode(project, ["-e", "0"]),
    formal: () => timeNode(project, [CLI, "formal", "verify"]),
    formalize: () => timeNode(project, [CLI, "formalize", "verify"]),
  });
  // The target is one second, on a machine where Node starts in 25 ms.
  for (const [name, measured] of Object.entries(commands))
    printRatio(`${name} verify of ${STEPS} steps / node -e 0`, { measured, baseline, unit: "ms", atMost: 40 });
}
