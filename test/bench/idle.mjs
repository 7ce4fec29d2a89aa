import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { printAmount } from "./measure.mjs";
import { sourceFile } from "./workspace.mjs";

const SETTLE_MS = 45_000;
const IDLE_MS = 60_000;

/** After real work, with the watcher running and the index warm. It reads /proc, so it needs Linux. */
export async function benchIdle(project) {
  const { pid } = (await project.ok("supervisor start")).json;
  project.write({ [sourceFile(0)]: "// edited" });
  await project.ok("audit");
  await setTimeout(SETTLE_MS);
  const before = cpuMs(pid);
  await setTimeout(IDLE_MS);
  const share = (100 * (cpuMs(pid) - before)) / IDLE_MS;
  const megabytes = (readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s+(\d+)/)[1] * 1024) / 1e6;
  const { watcher } = (await project.ok("supervisor status")).json;
  if (watcher.state !== "watching") throw new Error(`the watcher is ${watcher.state}`);
  printAmount("idle daemon, resident memory", { amount: megabytes, unit: "MB", atMost: 250 });
  printAmount("idle daemon, processor", { amount: share, unit: "% of a core", atMost: 0.5 });
}

/** Of the process and the children that it has waited for. See proc_pid_stat(5), fields 14 to 17. */
function cpuMs(pid) {
  const ticks = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 15);
  return (1000 * ticks.reduce((sum, count) => sum + Number(count), 0)) / execFileSync("getconf", ["CLK_TCK"]);
}
