import { createHmac, hash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { CLI, Project } from "../support/project.mjs";
import { interleave, printAmount, printRatio, timeNode } from "./measure.mjs";

const RECORDS_AT_A_TIME = 100_000;
const CLAIMS_PER_AUDIT = 25;
const NOTE_PEAK =
  "require('worker_threads').isMainThread && process.on('exit', () => require('fs').writeFileSync(__filename + '.kb', String(process.resourceUsage().maxRSS)))";

export async function benchLedger(large) {
  const small = new Project();
  try {
    await fill(small, 1000);
    await fill(large, 1_000_000);
    await benchVerify(large);
    await benchDoctor("no daemon", large, small);
    for (const project of [large, small]) await project.ok("supervisor start");
    await benchDoctor("daemon", large, small);
  } finally {
    await small.remove();
  }
}

/** With no daemon, so that the time and the memory are those of one whole process, as the baseline's are. */
async function benchVerify(project) {
  const { records, archive } = (await project.ok("evidence verify")).json;
  const probe = join(project.base, "peak.cjs");
  writeFileSync(probe, NOTE_PEAK);
  const loop = [join(import.meta.dirname, "hmac-loop.mjs"), project.client().workspace.stateDir, String(records)];
  let peak = 0;
  const times = await interleave(3, {
    baseline: () => timeNode(project, loop),
    measured() {
      const ms = timeNode(project, ["--require", probe, CLI, "evidence", "verify"]);
      peak = Math.max(peak, (Number(readFileSync(`${probe}.kb`, "utf8")) * 1024) / 1e6);
      return ms;
    },
  });
  const name = `evidence verify, ${records} records, ${archive.archives} segments`;
  printRatio(`${name} / a bare HMAC loop`, { ...times, unit: "ms", atMost: 1 });
  printAmount(`${name}, peak memory`, { amount: peak, unit: "MB", atMost: 200 });
}

async function benchDoctor(mode, large, small) {
  const times = await interleave(11, {
    baseline: () => timeNode(small, [CLI, "doctor"]),
    measured: () => timeNode(large, [CLI, "doctor"]),
  });
  printRatio(`doctor, a million records / a thousand, ${mode}`, { ...times, unit: "ms", atMost: 1.2 });
}

/** Repeats the records of real claims, releases and an audit. The product itself signs the head and archives them. */
async function fill(project, count) {
  const steps = [{ id: 1, title: "it runs", verify: [{ type: "run", argv: ["true"] }] }];
  project.write({ ".plan-auditor/plan.json": { task: "a task", steps } });
  const client = project.client();
  await client.call("plan.verify", { baseline: false });
  await client.call("agents.register", { agent: "agent-1" });
  const setUp = (await client.call("integrity.status", {})).records;
  for (let file = 0; file < CLAIMS_PER_AUDIT; file++) {
    await client.call("agents.claim", { agent: "agent-1", paths: [`src/components/file-${file}.ts`] });
    await client.call("agents.release", { agent: "agent-1" });
  }
  await client.call("audit", {});
  await client.close();

  const { stateDir } = client.workspace;
  const key = readFileSync(join(stateDir, "key"), "utf8").trim();
  const db = new Sqlite(join(stateDir, "ledger.db"));
  const tails = db
    .prepare("SELECT substr(body, instr(body, ',\"at\":')) FROM records WHERE seq > ?")
    .pluck()
    .all(setUp);
  const insert = db.prepare("INSERT INTO records VALUES (?, ?, ?)");
  const extend = db.transaction(() => {
    let { seq, body, mac } = db.prepare("SELECT * FROM records ORDER BY seq DESC LIMIT 1").get();
    for (const last = Math.min(count, seq + RECORDS_AT_A_TIME); seq < last; ) {
      body = `{"seq":${++seq},"prev":"${hash("sha256", `${mac} ${body}`)}"${tails[seq % tails.length]}`;
      mac = createHmac("sha256", key).update(`plan-auditor/record/v1\0${body}`).digest("hex");
      insert.run(seq, body, mac);
    }
    return seq;
  });
  for (let written = 0; written < count; ) {
    written = extend();
    await project.ok(["agents", "register", `agent-${written}`]);
  }
  db.close();
  await project.ok("audit");
}
