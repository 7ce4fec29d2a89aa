import { CLI } from "../support/project.mjs";
import { interleave, printRatio, timeNode } from "./measure.mjs";

const ROUNDS = 100;

export async function benchStartUp(project) {
  await project.ok("supervisor start");
  await project.ok("agents register a");
  const { baseline, heartbeat } = await interleave(ROUNDS, {
    baseline: () => timeNode(project, ["-e", "0"]),
    heartbeat: () => timeNode(project, [CLI, "agents", "heartbeat", "a"]),
  });
  printRatio("agents heartbeat / node -e 0", { measured: heartbeat, baseline, unit: "ms", atMost: 1.7 });
}
