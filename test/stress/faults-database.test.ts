// Damage to the database's bytes. test/e2e/ledger.test.ts has the edits that somebody might make on purpose.
import { readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { createProject, eventually, PLAN, planOf, processesOf } from "../support/fixtures";
import { hookedAgent } from "../support/hooked";
import { ONE_STEP, prove, shell, stateFile, verdict } from "../support/proving";
import { seededRandom } from "./random.mjs";
import { SEED, scaled, testInFull } from "./scale";

const PAGE = 4096;
const DAMAGED = "FAIL 2 ledger_damaged";

const DAMAGE = {
  "is not a database": (path) => writeFileSync(path, "not a database".repeat(100)),
  "is empty": (path) => truncateSync(path),
  "is gone": (path) => rmSync(path),
  "is cut in half": (path) => truncateSync(path, readFileSync(path).length / 2),
  "has zeroes after its first page": (path) => writeFileSync(path, readFileSync(path).fill(0, PAGE)),
  "has a row that is no JSON": (path) => garble(path, '"progressMs":', '"progressMs";'),
  "has a row that lacks a field": (path) => garble(path, '"stamps":', '"stumps":'),
  "has a claim of no known kind": (path) => garble(path, "afilex", "afilmx"),
  "has a column whose name changed case": (path) => garble(path, "mac TEXT", "Mac TEXT"),
};

function garble(path, text, garbled) {
  writeFileSync(path, readFileSync(path, "latin1").replaceAll(text, garbled), "latin1");
}

/** A pass and then a failure on the same files, so that to lose the newer records would be to pass. */
async function refuted({ daemon = false } = {}) {
  const project = await createProject({ [PLAN]: planOf(shell("test ! -e ../broken")) });
  const client = await prove(project);
  await client.call("agents.register", { agent: "a" });
  await client.call("agents.claim", { agent: "a", paths: ["x"] });
  await client.close();
  if (daemon) await client.start();
  project.write({ "../broken": "" });
  expect((await client.call("audit", {})).outcome).toBe("FAIL");
  await client.close();
  return { project, client, ledger: stateFile(project, "ledger.db") };
}

async function expectResetToMend(project, client) {
  await expect(client.call("audit", {})).rejects.toMatchObject({
    code: "ledger_damaged",
    hint: expect.stringContaining("integrity reset"),
  });
  await client.call("integrity.reset", { reason: "disk" });
  rmSync(project.path("../broken"));
  await prove(project);
}

const KINDS = scaled({ short: ["is not a database", "has a row that is no JSON"], full: Object.keys(DAMAGE) });

test.for(KINDS)("a database that %s shuts the gate until it is reset", async (what) => {
  const { project, client, ledger } = await refuted();
  DAMAGE[what](ledger);
  // A daemon starts all the same, so that hooks and the web app can say what is wrong.
  if (scaled({ short: what === "is not a database", full: true })) await client.start();
  expect(await verdict(client)).toBe(DAMAGED);
  await expectResetToMend(project, client);
});

test("a key file that is cut short passes nothing, and the hooks still guard the state", async () => {
  const project = await createProject(ONE_STEP);
  await (await prove(project)).close();
  const key = stateFile(project, "key");
  truncateSync(key, 4);
  const client = project.client();
  expect(await verdict(client)).toBe("FAIL 2 ledger_unavailable");
  expect((await client.call("attention", {})).verdict.outcome).toBe("FAIL");
  expect((await hookedAgent(project, "a").ask(`cat ${key}`)).refusal).toContain("denied");
});

testInFull("a write-ahead log that is lost after a kill does not bring back a pass", async () => {
  const { project, client, ledger } = await refuted({ daemon: true });
  process.kill((await client.call("supervisor.status", {})).pid, "SIGKILL");
  await client.close();
  await eventually(() => processesOf(project)).toEqual([]);
  rmSync(`${ledger}-wal`);
  expect(await verdict(client)).toBe(DAMAGED);
  await expectResetToMend(project, client);
});

testInFull(
  "bytes that change at random give no pass, and no error that is not explained",
  { timeout: 600_000 },
  async () => {
    const { project, client, ledger } = await refuted();
    const random = seededRandom(SEED);
    const head = stateFile(project, "head.json");
    const [whole, signed] = [readFileSync(ledger), readFileSync(head)];
    const used = [...whole.keys()].filter((offset) => whole[offset] !== 0);
    const calls = {
      "agents.claim": { agent: "a", paths: ["y"] },
      "agents.list": {},
      "evidence.verify": {},
      doctor: {},
    };
    const surprises = [];
    let found = 0;
    for (let round = 0; round < 300; round++) {
      const bytes = Buffer.from(whole);
      const offset = used[random.below(used.length)];
      bytes[offset] ^= 1 << random.below(8);
      for (const path of [`${ledger}-wal`, `${ledger}-shm`, stateFile(project, "damage.txt")])
        rmSync(path, { force: true });
      writeFileSync(ledger, bytes);
      writeFileSync(head, signed);
      for (const [method, params] of Object.entries(calls)) {
        const result = await client.call(method, params).catch((error) => ({ error }));
        if (result.assessment?.exit_code === 2) found++;
        const isUnexplained = result.error && (result.error.name !== "UserError" || result.error.code === "internal");
        if (isUnexplained || result.assessment?.exit_code === 0)
          surprises.push(`${offset} ${method}: ${result.error?.code} ${result.error}`);
      }
      await client.close();
    }
    expect(surprises).toEqual([]);
    expect(found).toBeGreaterThan(0);
  },
);
