// A process of clients that work until they are killed. With no daemon they run the handlers themselves.
// Each notes a call in the journal before it makes it, and again once it has the answer.
import { appendFileSync, renameSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { setTimeout as delay } from "node:timers/promises";
import { REPOSITORY } from "../../support/project.mjs";
import { seededRandom } from "../random.mjs";

const { Client } = createRequire(import.meta.url)(REPOSITORY);
const { agents, life, seed, journal, contended } = JSON.parse(process.argv[2]);
const MAX_PAUSE_MS = 800;

function note(entry) {
  appendFileSync(journal, `${JSON.stringify({ ...entry, pid: process.pid })}\n`);
}

function actingAs(agent, random) {
  const client = new Client();
  let calls = 0;
  /** Rises from call to call, and from one life of the process to the next. */
  const nextNumber = () => life * 1e6 + ++calls;
  const call = async (method, params, digest = () => ({})) => {
    if (method.startsWith("agents.")) await delay(random.below(MAX_PAUSE_MS));
    note({ event: "called", agent, method, params });
    try {
      const result = await client.call(method, params);
      note({ event: "answered", agent, method, params, ...digest(result) });
      return result;
    } catch (error) {
      note({ event: "failed", agent, method, params, code: error.code, message: error.message });
      // Its next plan must not meet the seal of its last.
      if (method === "plan.retire" && error.code === "daemon_lost") return call(method, params);
    }
  };
  return { agent, random, call, nextNumber };
}

/** A file of its own goes with each claim, by which that claim is known in the ledger. */
async function edit({ agent, random, call, nextNumber }) {
  const wanted = [0, 1].map(() => contended[random.below(contended.length)]);
  const paths = [`own/${agent}-${nextNumber()}`, ...new Set(wanted)];
  const claim = await call("agents.claim", { agent, paths }, ({ granted }) => ({ granted }));
  await call("agents.heartbeat", { agent, action: String(nextNumber()) });
  if (claim?.granted !== false) await call("agents.release", { agent, paths: ["**"] });
}

async function prove({ agent, random, call, nextNumber }) {
  const exit = random.below(2);
  const verify = [{ type: "run", argv: ["sh", "-c", `sleep 7200 & sleep 0.1; exit ${exit}`] }];
  const draft = `${process.env.HOME}/${agent}.json`;
  await call("plan.retire", { plan: agent });
  writeFileSync(draft, JSON.stringify({ task: `task ${nextNumber()}`, steps: [{ id: 1, title: "step", verify }] }));
  renameSync(draft, `.plan-auditor/plans/${agent}.json`);
  const sealOf = ({ plans }) => ({ plan_id: plans[agent].seal?.plan_id, exit });
  const sealed = await call("plan.verify", { plan: agent, baseline: false }, sealOf);
  if (!sealed) return;
  await call("audit", { plan: agent }, ({ plans }) => ({ ...sealOf(sealed), outcome: plans[agent] }));
}

async function work(agent, index) {
  const actor = actingAs(agent, seededRandom(`${seed} ${agent} ${life}`));
  for (;;) {
    await edit(actor);
    if (index === 0) await prove(actor);
  }
}

await Promise.all(agents.map(work));
