import { CLI, Project } from "../support/project.mjs";
import { interleave, printRatio, runNode, timeNode } from "./measure.mjs";

const [FEW, MANY] = [10, 100];
const ROUNDS = 3;
const SHAPES = {
  "one check": { isShared: true, hasInputs: false },
  "own checks, inputs": { isShared: false, hasInputs: true },
  ...(process.env.BENCH_SHAPES === "all" && {
    "one check, inputs": { isShared: true, hasInputs: true },
    "own checks": { isShared: false, hasInputs: false },
  }),
};

/** What 100 active plans cost, against 10. Their checks take no time, so that ours is all there is. */
export async function benchPlans() {
  for (const [name, shape] of Object.entries(SHAPES)) {
    const [few, many] = [new Project(), new Project()];
    try {
      await Promise.all([sealPlans(few, FEW, shape), sealPlans(many, MANY, shape)]);
      for (const mode of ["the daemon", "no daemon"]) {
        if (mode === "no daemon") for (const project of [few, many]) await stopDaemon(project);
        for (const [work, { rounds, time }] of Object.entries(WORK)) {
          const { baseline, measured } = await interleave(rounds, {
            baseline: () => time(few, shape),
            measured: () => time(many, shape),
          });
          const title = `${work}, ${MANY} plans / ${FEW} (${name}; ${mode})`;
          printRatio(title, { measured, baseline, unit: "ms", atMost: 10 });
        }
      }
    } finally {
      await Promise.all([few.remove(), many.remove()]);
    }
  }
}

let serial = 0;

const WORK = {
  audit: { rounds: 1, time: timeAudit },
  "a stop": { rounds: 1, time: timeStopAndSettle },
  gate: { rounds: ROUNDS, time: (project) => timeNode(project, [CLI, "gate"]) },
  doctor: { rounds: ROUNDS, time: (project) => timeNode(project, [CLI, "doctor"]) },
  status: { rounds: ROUNDS, time: (project) => timeNode(project, [CLI, "status"]) },
  "sealing one more": { rounds: 1, time: timeSeal },
};

export async function sealPlans(project, count, shape) {
  const names = Array.from({ length: count }, (_, index) => `p${index}`);
  const files = Array.from({ length: 200 }, (_, index) => [
    `${index % 10 ? "src" : "test"}/f${index}.js`,
    `// ${index}`,
  ]);
  project.write(Object.fromEntries([...files, ...names.map((name) => toPlanFile(name, shape))]));
  project.commitAll();
  await project.ok("supervisor start");
  await project.ok("plan verify");
}

function toPlanFile(name, { isShared, hasInputs }) {
  const verify = [{ type: "run", argv: isShared ? ["true"] : ["true", name] }];
  const inputs = hasInputs ? ["src/**", `notes/${name}.md`] : undefined;
  return [`.plan-auditor/plans/${name}.json`, { task: name, inputs, steps: [{ id: 1, title: "it runs", verify }] }];
}

async function stopDaemon(project) {
  await project.ok("supervisor stop");
  project.env.PLAN_AUDITOR_NO_DAEMON = "1";
}

function timeAudit(project) {
  project.write({ "src/f1.js": `// audit ${serial++}` });
  return timeNode(project, [CLI, "audit"]);
}

/** A full audit may follow the stop, and must not run beside the next work. */
function timeStopAndSettle(project) {
  const ms = timeStop(project);
  runNode(project, [CLI, "gate"]);
  return ms;
}

/** The agent's edit bears on every plan. */
export function timeStop(project) {
  const send = (hook_event_name, fields) => {
    const input = JSON.stringify({ session_id: "s", cwd: project.root, hook_event_name, ...fields });
    return runNode(project, [CLI, "hook", "claude"], input);
  };
  const tool = {
    tool_name: "Write",
    tool_input: { file_path: project.path("src/f1.js") },
    tool_use_id: `t${serial++}`,
  };
  send("PreToolUse", tool);
  project.write({ "src/f1.js": `// stop ${serial}` });
  send("PostToolUse", tool);
  const { ms, stdout } = send("Stop");
  if (/block|NOT/.test(stdout)) throw new Error(`the stop was not proven: ${stdout}`);
  return ms;
}

function timeSeal(project, shape) {
  const name = `more${serial++}`;
  const [file, plan] = toPlanFile(name, shape);
  project.write({ [file]: plan });
  return timeNode(project, [CLI, "plan", "verify", "--plan", name]);
}
