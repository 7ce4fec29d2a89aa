// The red tests that the operator has said are not the work. Only the repository's ledger excuses them: the committed
// file carries them to ledgers that have none yet.
import * as z from "zod";
import { LIMITS } from "../../../shared/limits";
import { CONTROL_DIR } from "../../../shared/location/root";
import type { TestName } from "../../../shared/protocol/known-failures";
import { Document } from "../../base/documents/document";
import { readControlFile } from "../../base/documents/read";
import type { GitPlace } from "../../rules/guards/known-endings";
import type { Fact } from "../../storage/ledger/state";
import { locateControlFile } from "../../storage/workspace/borrowed";
import { type Call, toAuthor } from "../context/call";
import type { Services } from "../context/services";

export const KNOWN_FILE = `${CONTROL_DIR}/known-failures.json`;

export interface KnownRecord {
  /** A name is listed once for each failing test that has it. */
  tests: TestName[];
  /** Each time that one of them passed. */
  endings: (TestName & { place: GitPlace })[];
}

export const KNOWN_FACT: Fact<KnownRecord> = "known-failures";

const fileSchema = z.looseObject({ tests: z.array(z.object({ file: z.string(), name: z.string() })) });

/** Returns the known failures, split by whether they have passed in this checkout's history. */
export async function readKnownFailures({
  repository,
  workers,
  workspace,
}: Pick<Services, "repository" | "workers" | "workspace">): Promise<{ known: TestName[]; ended: TestName[] }> {
  const { tests = [], endings = [] } = repository.state().get(KNOWN_FACT)?.data ?? {};
  const places = endings.map(({ place }) => place);
  const unmerged = places.length > 0 ? await workers.run("findUnmerged", { root: workspace.root, places }) : [];
  const binding = endings.filter((_, index) => !unmerged[index]);
  return { known: omitTests(tests, binding), ended: keepTests(tests, binding) };
}

/** Ends the excuse of each known failure among these tests, which have passed. */
export async function endExcuses({ services, caller }: Call, passed: TestName[]): Promise<void> {
  if (passed.length === 0) return;
  const mended = keepTests((await readKnownFailures(services)).known, passed);
  if (mended.length === 0) return;
  const place = await services.workers.run("locateCheckout", { root: services.workspace.root });
  await services.repository.write(({ state, append }) => {
    const { tests = [], endings = [] } = state.get(KNOWN_FACT)?.data ?? {};
    const data = { tests, endings: [...endings, ...mended.map((test) => ({ ...test, place }))] };
    append({ type: "known_failures.ended", actor: toAuthor(caller), data, sets: KNOWN_FACT });
  });
}

/** Gives a ledger its known failures, unless it has had some. */
export async function inheritKnownFailures({ repository }: Services, author: string, tests: TestName[]): Promise<void> {
  if (tests.length === 0) return;
  await repository.write(({ state, append }) => {
    if (state.get(KNOWN_FACT)) return;
    append({ type: "known_failures.inherited", actor: author, data: { tests, endings: [] }, sets: KNOWN_FACT });
  });
}

/** Throws InvalidDocument. */
export function readKnownFile(root: string): TestName[] {
  return parseKnownFile(readControlFile(locateControlFile(root, KNOWN_FILE), KNOWN_FILE, LIMITS.planBytes));
}

export function parseKnownFile(text: string | undefined): TestName[] {
  return text === undefined ? [] : new Document(text, KNOWN_FILE).parse(fileSchema).tests;
}

/** One sorted line for each test, so that changes to it merge. */
export function renderKnownFile(tests: TestName[]): string {
  const lines = tests.map(({ file, name }) => `    ${JSON.stringify({ file, name })}`).sort();
  return `{\n  "tests": [\n${lines.join(",\n")}\n  ]\n}\n`;
}

export function toNameKey({ file, name }: TestName): string {
  return `${file}\0${name}`;
}

export function keepTests<T extends TestName>(tests: T[], wanted: TestName[]): T[] {
  const keys = new Set(wanted.map(toNameKey));
  return tests.filter((test) => keys.has(toNameKey(test)));
}

export function omitTests<T extends TestName>(tests: T[], unwanted: TestName[]): T[] {
  const keys = new Set(unwanted.map(toNameKey));
  return tests.filter((test) => !keys.has(toNameKey(test)));
}
