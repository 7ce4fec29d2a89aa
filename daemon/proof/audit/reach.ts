// Which changed files can bear on a test, by the record of what the checks read.

import { basename, dirname, join } from "node:path";
import type { Difference } from "../../rules/guards/baseline-diff";
import { isTestSnapshot } from "../../rules/guards/conventions";
import { collectTestReads, type ReadRecord, type Reads, withoutInferred } from "../../rules/reads/record";
import { ChangeReach } from "../../rules/selection/reached";
import { EVERY_TEST, NO_TEST } from "../../rules/test-reports/protocol";
import { toText } from "../../storage/workspace/names";
import type { CheckContext } from "../checks/context";

type TestReads = { record: ReadRecord; own: Reads } | undefined;
type Reached = { files: Set<string>; isAnyReached: boolean };

/** Where the record cannot say, everything counts as read. */
export class Reach {
  private readonly root: string;
  private readonly records: ReadRecord[];
  private readonly byFile = new Map<string, TestReads>();
  private readonly reached = new Map<string, Reached>();

  /** The checks have run in `context`. */
  constructor({ root, reads }: Pick<CheckContext, "root" | "reads">) {
    this.root = root;
    this.records = reads.filter((record) => record.root === root).map(withoutInferred);
  }

  /** Lists the guards under whose protected form the tests of this file could have run differently. */
  filterGuards<T extends Difference>(file: string, changed: T[]): T[] {
    const reads = this.findReads(file);
    return changed.filter(({ path, kind, sealed }) => {
      const name = toText(path);
      if (name === file || (kind !== "test" && kind !== "support")) return true;
      if (kind === "support") return !reads || !this.isReadByTestsAlone(name) || this.isUsedBy(file, name);
      if (name.endsWith("_test.go")) return dirname(name) === "." || `/${file}`.endsWith(`/${dirname(name)}`);
      if (!reads) return !/(^|\/)tests\/[^/]+\.rs$/.test(name);
      const { record, own } = reads;
      return record.sharesProcess || this.hasRead(own, name) || (own.started.length > 0 && sealed !== null);
    });
  }

  /** Whether a change to any of these files can bear on the tests of `file`. With no file, on any check. */
  isReachedBy(file: string, paths: string[]): boolean {
    if (paths.length === 0) return false;
    if (file === "") return this.records.some((record) => this.findReached(record, paths).isAnyReached);
    const reads = this.findReads(file);
    if (!reads || this.findReached(reads.record, paths).files.has(join(this.root, file))) return true;
    // An earlier check may have built what the test reads.
    const mayFeedTest = ({ coversCommand, byReader, written }: ReadRecord): boolean =>
      !coversCommand ||
      Boolean(byReader.get(EVERY_TEST)?.started.length) ||
      written.some((path) => reads.own.read.includes(path) || reads.own.listed.includes(dirname(path)));
    const earlier = this.records.slice(0, this.records.indexOf(reads.record));
    return earlier.some((record) => mayFeedTest(record) && this.findReached(record, paths).isAnyReached);
  }

  /** Whether the test file itself may use any of these files. What a linter beside it reads does not count. */
  isAnyUsedBy(file: string, paths: string[]): boolean {
    const record = this.findReads(file)?.record;
    const byReader = new Map([...(record?.byReader ?? [])].filter(([reader]) => reader !== EVERY_TEST));
    const own = record && collectTestReads({ ...record, byReader }, join(this.root, file));
    return !own || own.started.length > 0 || paths.some((path) => this.hasLookedAt(own, toText(path)));
  }

  /** Whether the record shows that this test file uses the helper, data or test snapshot. */
  isUsedBy(file: string, name: string): boolean {
    const own = this.findReads(file)?.own;
    const isItsSnapshot = isTestSnapshot(name) && basename(name).startsWith(basename(file));
    return isItsSnapshot || (own !== undefined && (own.started.length > 0 || this.hasLookedAt(own, name)));
  }

  /** Whether some test files use this file, and the record rules out that anything else in the checks does. */
  isReadByTestsAlone(name: string): boolean {
    const isReadByAll = ({ byReader }: ReadRecord): boolean =>
      [EVERY_TEST, NO_TEST]
        .flatMap((reader) => byReader.get(reader) ?? [])
        .some((shared) => this.hasRead(shared, name) || shared.started.length > 0);
    return (
      this.records.every((record) => record.coversCommand && !isReadByAll(record)) &&
      this.records.some(({ testFiles }) =>
        testFiles.some((file) => this.isUsedBy(file.slice(this.root.length + 1), name)),
      )
    );
  }

  private findReached(record: ReadRecord, paths: string[]): Reached {
    const key = [this.records.indexOf(record), ...paths].join("\0");
    const known = this.reached.get(key);
    if (known) return known;
    // Any of them may be new, which reaches the most.
    const reach = new ChangeReach(
      record,
      paths.map((path) => ({ path: join(this.root, toText(path)), kind: "added" })),
    );
    const files = reach.findTestFiles();
    const reached = { files, isAnyReached: files.size > 0 || reach.reachesAll || reach.reachesCommand() };
    this.reached.set(key, reached);
    return reached;
  }

  private hasRead({ read }: Reads, name: string): boolean {
    return read.includes(join(this.root, name));
  }

  private hasLookedAt(reads: Reads, name: string): boolean {
    const path = join(this.root, name);
    return this.hasRead(reads, name) || reads.sought.includes(path) || reads.listed.includes(dirname(path));
  }

  private findReads(file: string): TestReads {
    if (!this.byFile.has(file)) {
      const path = join(this.root, file);
      const record = this.records.findLast(({ testFiles }) => testFiles.includes(path));
      const own = record && collectTestReads(record, path);
      this.byFile.set(file, record && own && { record, own });
    }
    return this.byFile.get(file);
  }
}
