import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { printRatio } from "./measure.mjs";
import { fillWorkspace, sourceFile } from "./workspace.mjs";

const FILES = Number(process.env.BENCH_FILES?.split(",")[0] ?? 10_000);
const SETTLE_MS = 15_000;

/** The memory of all our processes with ten idle worktrees, and with one. It reads /proc, so it needs Linux. */
export async function benchWorktrees(project) {
  await fillWorkspace(project, FILES);
  await workInNewWorktree(project, 0);
  await setTimeout(SETTLE_MS);
  const baseline = sumResidentMegabytes(project);
  for (let index = 1; index < 10; index++) await workInNewWorktree(project, index);
  await setTimeout(SETTLE_MS);
  const measured = sumResidentMegabytes(project);
  printRatio("ten idle worktrees against one, resident memory", { measured, baseline, unit: "MB", atMost: 2 });
}

/** One turn of an agent's: a command that edits a file, and a stop that audits. */
async function workInNewWorktree(project, index) {
  const cwd = join(project.base, `tree-${index}`);
  project.git("worktree", "add", "-q", cwd);
  const send = (hook_event_name, fields) => {
    const input = JSON.stringify({ session_id: `s${index}`, cwd, hook_event_name, ...fields });
    return project.ok("hook claude", { cwd, input });
  };
  const tool = { tool_name: "Bash", tool_input: { command: "./edit" }, tool_use_id: "edit" };
  await send("SessionStart");
  await send("PreToolUse", tool);
  writeFileSync(join(cwd, sourceFile(index)), "// edited");
  await send("PostToolUse", tool);
  await send("Stop");
  const { running } = (await project.ok("supervisor status", { cwd })).json;
  const { outcome } = (await project.cli("doctor --json", { cwd })).json.assessment;
  if (!running || outcome !== "PASS") throw new Error(`${cwd} is not served and proven: ${running}, ${outcome}`);
}

function sumResidentMegabytes(project) {
  const readMegabytes = (pid) => {
    try {
      if (!readFileSync(`/proc/${pid}/environ`, "utf8").includes(`${project.base}/`)) return 0;
      return (readFileSync(`/proc/${pid}/status`, "utf8").match(/VmRSS:\s+(\d+)/)[1] * 1024) / 1e6;
    } catch {
      // It has ended, or is another user's.
      return 0;
    }
  };
  return readdirSync("/proc").reduce((sum, name) => sum + (/^\d+$/.test(name) ? readMegabytes(name) : 0), 0);
}
