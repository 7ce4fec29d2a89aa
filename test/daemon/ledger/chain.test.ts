import { cpSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test } from "vitest";
import { archiveOldRecords } from "../../../daemon/ledger/archive";
import { Ledger } from "../../../daemon/ledger/ledger";
import { setLedgerAside } from "../../../daemon/ledger/set-aside";
import { assertWholeLedger } from "../../../daemon/ledger/verify";
import { TASKS } from "../../../daemon/workers/tasks";
import type { Workers } from "../../../daemon/workers/workers";
import { codeOf } from "../../../shared/errors";
import { editDatabase } from "../../support/proving";

const base = mkdtempSync(join(tmpdir(), "pa-chain-"));
const original = join(base, "original");
/** The workers' own tasks, on this thread. */
const workers = { run: async (task, input) => TASKS[task](input) } as Workers;

function open(stateDir: string): Ledger {
  return new Ledger({ root: join(base, "work"), id: "id", stateDir, socket: "" }, undefined);
}

async function fill(stateDir: string, batches: string[][], rotateBytes: number): Promise<void> {
  const ledger = open(stateDir);
  for (const batch of batches) {
    await ledger.write(({ append }) => {
      for (const text of batch)
        append({ type: "note", actor: "operator", data: { text }, sets: `${text.length % 3}/` });
    });
    await archiveOldRecords(ledger, workers, rotateBytes);
  }
  ledger.catchUpHead();
  ledger.close();
}

async function verify(stateDir: string): Promise<string> {
  const ledger = open(stateDir);
  try {
    await assertWholeLedger(ledger, workers);
    return "whole";
  } catch (error) {
    return codeOf(error) || String(error);
  } finally {
    ledger.close();
  }
}

async function verifyCopy(alter: (stateDir: string) => void): Promise<string> {
  const copy = mkdtempSync(join(base, "copy-"));
  cpSync(original, copy, { recursive: true });
  alter(copy);
  return verify(copy);
}

const flip = (line: string, at: number): string =>
  line.slice(0, at) + (line[at] === "0" ? "1" : "0") + line.slice(at + 1);

const DAMAGE: Record<string, (lines: string[], at: number, other: number) => string[]> = {
  "an edit": (lines, at, other) => lines.with(at, flip(lines[at], other % lines[at].length)),
  "a deletion": (lines, at) => lines.toSpliced(at, 1),
  "a swap": (lines, at, other) => {
    const to = (at + 1 + (other % (lines.length - 1))) % lines.length;
    return lines.with(at, lines[to]).with(to, lines[at]);
  },
  "an insertion": (lines, at, other) => lines.toSpliced(other % (lines.length + 1), 0, lines[at]),
  "a cut tail": (lines, at) => lines.slice(0, at),
};

function rewriteDatabase(stateDir: string, alter: (lines: string[]) => string[]): void {
  editDatabase(join(stateDir, "ledger.db"), (db) => {
    const first = db.prepare("SELECT min(seq) FROM records").pluck().get() as number;
    const lines = alter(db.prepare("SELECT mac || body FROM records ORDER BY seq").pluck().all() as string[]);
    db.exec("BEGIN; DELETE FROM records");
    const insert = db.prepare("INSERT INTO records VALUES (?, ?, ?)");
    for (const [index, line] of lines.entries()) insert.run(first + index, line.slice(64), line.slice(0, 64));
    db.exec("COMMIT");
  });
}

function rewriteSegment(stateDir: string, alter: (lines: string[]) => string[], which = 0): void {
  const names = readdirSync(join(stateDir, "archive"));
  const path = join(stateDir, "archive", names[which % names.length]);
  const lines = alter(gunzipSync(readFileSync(path)).toString().split("\n").slice(0, -1));
  writeFileSync(path, gzipSync(lines.map((line) => `${line}\n`).join("")));
}

beforeAll(async () => {
  mkdirSync(join(base, "work"));
  const batch = Array.from({ length: 12 }, (_, index) => "é".repeat(index));
  await fill(original, Array(7).fill(batch), 5000);
  expect(readdirSync(join(original, "archive")).length).toBeGreaterThan(1);
});
afterAll(() => rmSync(base, { recursive: true }));

for (const [place, rewrite] of Object.entries({ "the database": rewriteDatabase, "a segment": rewriteSegment })) {
  test(`rewriting ${place} with the same records is no damage`, async () => {
    expect(await verifyCopy((copy) => rewrite(copy, (lines) => lines))).toBe("whole");
  });

  test.for(Object.keys(DAMAGE))(`%s in ${place} is always detected`, async (name) => {
    const property = fc.asyncProperty(fc.nat(), fc.nat(), fc.nat(), async (at, other, which) => {
      const alter = (lines: string[]): string[] => DAMAGE[name](lines, at % lines.length, other);
      expect(await verifyCopy((copy) => rewrite(copy, alter, which))).toBe("ledger_damaged");
    });
    // The example is the space between an archived record's signature and its body.
    await fc.assert(property, { seed: 20_300_105, numRuns: 20, examples: [[0, 64, 0]] });
  });
}

test("a deleted segment is detected", async () => {
  for (const name of readdirSync(join(original, "archive"))) {
    expect(await verifyCopy((copy) => rmSync(join(copy, "archive", name))), name).toBe("ledger_damaged");
  }
});

test("a reset in the middle of a verification does not mark the new ledger as damaged", async () => {
  const stateDir = mkdtempSync(join(base, "reset-"));
  // So many that a worker reads them.
  await fill(stateDir, [Array(1001).fill("a")], 1e9);
  const [reader, operator] = [open(stateDir), open(stateDir)];
  let reset: Promise<void> | undefined;
  const late = {
    async run(task, input) {
      reset ??= Promise.resolve(setLedgerAside(operator)).then(() => fill(stateDir, [["c"]], 5000));
      await reset;
      return workers.run(task, input);
    },
  } as Workers;
  await assertWholeLedger(reader, late);
  reader.close();
  expect(reset).toBeDefined();
  expect(await verify(stateDir)).toBe("whole");
});

test("an undamaged chain always verifies, whatever it holds and wherever it was archived", async () => {
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("\n", "\0", "\ud800", "\u2028", '"}'));
  const batches = fc.array(fc.array(text, { maxLength: 8 }), { maxLength: 5 });
  const property = fc.asyncProperty(batches, fc.integer({ min: 1024, max: 4000 }), async (texts, rotateBytes) => {
    const stateDir = mkdtempSync(join(base, "fresh-"));
    await fill(stateDir, texts, rotateBytes);
    expect(await verify(stateDir)).toBe("whole");
  });
  await fc.assert(property, { seed: 20_300_105, numRuns: 20 });
});
