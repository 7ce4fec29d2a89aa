import { CLI } from "../support/project.mjs";
import { interleave, printRatio, timeNode } from "./measure.mjs";

const ROUNDS = 100;

export async function benchStartUp(project) {
  await project.ok("supervisor start");
  await project.ok("agents register a");
  // Each edit is of a new file, so that each takes a durable claim.
  const edit = (round) =>
    JSON.stringify({
      session_id: "bench",
      cwd: project.root,
      hook_event_name: "PreToolUse",
      tool_name: "Write",
      tool_use_id: `call-${round}`,
      tool_input: { file_path: project.path(`src/file-${round}.ts`), content: "x".repeat(2000) },
    });
  const { baseline, heartbeat, hook } = await interleave(ROUNDS, {
    baseline: () => timeNode(project, ["-e", "0"]),
    heartbeat: () => timeNode(project, [CLI, "agents", "heartbeat", "a"]),
    hook: (round) => timeNode(project, [CLI, "hook", "claude"], edit(round)),
  });
  // A hook that fails also exits 0, and quickly.
  const held = (await project.ok("agents list")).json.agents.find(({ agent_id }) => agent_id === "claude-bench");
  if (held?.owned_files.length !== ROUNDS + 1) throw new Error("the hook did not claim every file");
  printRatio("before-edit hook / node -e 0", { measured: hook, baseline, unit: "ms", atMost: 1.35 });
  printRatio("agents heartbeat / node -e 0", { measured: heartbeat, baseline, unit: "ms", atMost: 1.7 });
}
