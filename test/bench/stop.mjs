import { CLI, Project } from "../support/project.mjs";
import { interleave, printRatio, runNode, timeNode, timeProgram } from "./measure.mjs";
import { nameDataFile, SUITES, TEST_FILES } from "./suites.mjs";

const STOP_ROUNDS = 5;
const AUDIT_ROUNDS = Number(process.env.BENCH_ROUNDS ?? 1);
const RUNNERS = process.env.BENCH_RUNNERS?.split(",") ?? Object.keys(SUITES);

export async function benchStop() {
  const unknown = RUNNERS.find((runner) => !SUITES[runner]);
  if (unknown) throw new Error(`no runner "${unknown}" in BENCH_RUNNERS; there are ${Object.keys(SUITES).join(", ")}`);
  for (const runner of RUNNERS) {
    const project = new Project();
    try {
      await measureSuite(project, runner, SUITES[runner]);
    } finally {
      await project.remove();
    }
  }
}

async function measureSuite(project, runner, { command, fill, nameModule, related }) {
  // To leave the full audit waiting is part of a stop.
  project.env.PLAN_AUDITOR_NO_BACKGROUND_AUDIT = "";
  fill(project);
  project.commitAll();
  await project.ok("supervisor start");
  // The seal's run warms the caches for the whole suite.
  await project.ok(["init", "--command", command.join(" "), "--seal"]);
  const agent = createAgent(project);
  const editModule = (round) => agent.addLine(nameModule(round + 1));
  const print = (name, measured, baseline, atMost) =>
    printRatio(`${runner}: ${name}`, { measured, baseline, unit: "ms", atMost });

  const timeAudit = (round) => {
    editModule(round);
    return timeNode(project, [CLI, "audit"]);
  };
  const timeBare = () => timeProgram(project, command);
  const { bare, audit } = await interleave(AUDIT_ROUNDS, { bare: timeBare, audit: timeAudit }, { warmsUp: false });
  print("a full audit / the bare suite", audit, bare, 1.1);

  const timeRelated = (start, file) => {
    const [program, ...args] = related(file);
    return timeProgram(
      project,
      start === "npx" ? ["npx", program, ...args] : [`node_modules/.bin/${program}`, ...args],
    );
  };
  const times = await interleave(STOP_ROUNDS, {
    unread: () => {
      agent.addLine("README.md");
      return agent.timeStop({ ran: 0 });
    },
    module: (round) => {
      editModule(round);
      return agent.timeStop({ ran: 1 });
    },
    ...(related && {
      npx: (round) => timeRelated("npx", nameModule(round + 1)),
      direct: (round) => timeRelated("direct", nameModule(round + 1)),
    }),
  });
  print("a stop after a change that no test reads / the bare suite", times.unread, bare, 0.05);
  print("a stop after a change to one module / the bare suite", times.module, bare, 0.2);
  if (!related) return;
  print("the same / the runner's related tests, by npx", times.module, times.npx, 1.2);
  print("the same / the runner's related tests, started directly", times.module, times.direct);

  // It throws unless the runner passes.
  agent.write(nameDataFile(7), "-1");
  timeRelated("npx", nameDataFile(7));
  const ms = await agent.timeStop({ ran: 1, blamed: "part-7.test.js" });
  console.log(`${runner}: a broken data file passes the related tests; the stop finds it in ${ms.toFixed(0)} ms`);
}

function createAgent(project) {
  const client = project.client();
  const send = (hook_event_name, fields) => {
    const payload = { session_id: "a", cwd: project.root, hook_event_name, ...fields };
    return runNode(project, [CLI, "hook", "claude"], JSON.stringify(payload));
  };
  // No full audit follows in the background while the agent is in mid-turn, which it always is between two stops.
  const beginTurn = () => send("UserPromptSubmit", { prompt: "Go on." });
  const listAudits = async () =>
    (await client.call("evidence.log", { type: "audit", limit: 1000 })).filter(({ type }) => type !== "audit.frozen");
  let calls = 0;
  const write = (file, content) => {
    const tool = { tool_name: "Write", tool_input: { file_path: project.path(file) }, tool_use_id: `call-${++calls}` };
    send("PreToolUse", tool);
    project.write({ [file]: content });
    send("PostToolUse", tool);
  };
  beginTurn();
  return {
    write,
    addLine: (file) => write(file, `${project.read(file)}\n`),
    /** A hook that fails also exits 0, and quickly, so the ledger must show that it ran just these many files. */
    async timeStop({ ran, blamed }) {
      const earlier = (await listAudits()).length;
      const { ms, stdout } = send("Stop");
      beginTurn();
      const selections = (await listAudits()).slice(earlier).map(({ data }) => data.selected);
      const isAsExpected = (selected) => selected?.ran === ran && selected.left_out === TEST_FILES - ran;
      const { reason } = JSON.parse(stdout || "{}");
      if (selections.length === 0 || !selections.every(isAsExpected) || (blamed ? !reason?.includes(blamed) : reason))
        throw new Error(`a stop should have run ${ran} test files: ${JSON.stringify(selections)} ${stdout}`);
      return ms;
    },
  };
}
