// What a seal keeps of a tree. These shapes are stored, so a field added after a release must be optional.
import type { ContentStore } from "../contents/store";
import type { TestReport, TestResult } from "../inventory/report";
import { toByteString } from "../workspace/names";

/** A tree at one time. Both fields are hashes in the content store. */
export interface Layer {
  /** The manifest of every file, guard or not. */
  files: string;
  notes: string;
}

export interface LayerNotes {
  /** What each check ran, by `checkId`. A check that has not been run on this layer has no entry. */
  checks: Record<string, Inventory>;
  /** Guards that no convention names: files in which a runner found tests, and files that its settings load. */
  found: string[];
  /** Files that are named like guards, and that the work imports. */
  work: string[];
  /** Python files of the work in which a runner found doctests. */
  doctested?: string[];
  /** What the fingerprint left out. */
  ignored: string[];
}

export interface Inventory {
  /** False for a command that started no runner that we can read. */
  isRunner: boolean;
  tests: TestResult[];
  /** Files that did not load, so that their tests have no names yet. */
  broken: string[];
}

export function readNotes(store: ContentStore, { notes }: Layer): LayerNotes {
  return JSON.parse(store.read(notes, "the sealed tests' names").toString());
}

export function putNotes(store: ContentStore, notes: LayerNotes): string {
  return store.put(JSON.stringify(notes), true);
}

/** The layer, knowing what these checks ran. */
export function withReports(store: ContentStore, layer: Layer, reports: [id: string, TestReport | undefined][]): Layer {
  const notes = readNotes(store, layer);
  const [found, doctested] = [new Set(notes.found), new Set(notes.doctested)];
  for (const [id, report] of reports) {
    const { tests = [], broken = [], runners = [] } = report ?? {};
    notes.checks[id] = { isRunner: report !== undefined, tests, broken };
    // A program may test itself, and JUnit may name the file under test.
    for (const { file, isInline } of runners.includes("junit") ? [] : tests) {
      if (!isInline && /test|spec|check/i.test(file)) found.add(toByteString(file));
      if (isInline && file.endsWith(".py")) doctested.add(toByteString(file));
    }
  }
  return { ...layer, notes: putNotes(store, { ...notes, found: [...found], doctested: [...doctested] }) };
}
