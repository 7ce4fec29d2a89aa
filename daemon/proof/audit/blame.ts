// Works out whose doing each failure is, for an agent that wants to stop.

import { groupBy } from "../../base/support/group-by";
import { checkId } from "../../rules/contract/check";
import { listCommandChecks } from "../../rules/contract/contract";
import { readNotes, type StoredReport } from "../../rules/guards/baseline";
import { classifyByConvention, isCode } from "../../rules/guards/conventions";
import { type JournalEntry, listChanges } from "../../state/journal/read";
import type { Undone } from "../../state/journal/undo";
import { requireGuards } from "../../state/plans/catalogue";
import { type Blame, type DatedFailure, type Failure, type FrozenRecord, toFrozenFact } from "../../state/plans/facts";
import { BlobStore } from "../../storage/workspace/blob-store";
import { toText } from "../../storage/workspace/names";
import type { AuditContext } from "./audit-context";
import { hasFailure, hashCheck, hasPassedIn } from "./failures";
import { tryCopy } from "./frozen";
import { Reach } from "./reach";
import { mayLackNeighbours, type Trial } from "./trial";

export type Blamed = NonNullable<FrozenRecord["blamed"]>[number];

/** The most runs without the agent's changes. Failures that began at different times each need their own. */
const MAX_RUNS = 3;

export class Blamer {
  private readonly journal: JournalEntry[];
  /** What the plan's own baselines name, by the check's hash. */
  private readonly sealed: Map<string, StoredReport[]>;
  /** The hashes of the checks that have passed since the seal, and of those that failed there and have not. */
  private readonly passedChecks: string[];
  private readonly redChecks: string[];

  /** `leftOut` are the others' changes that the trials lack. */
  constructor(
    private readonly auditContext: AuditContext,
    private readonly agent: string,
    private readonly leftOut: JournalEntry[],
    private readonly date: (failure: Failure) => DatedFailure,
  ) {
    const { call, catalogue, entry, plan, protection, context } = auditContext;
    const store = new BlobStore(context.contents);
    const notes = protection.baselines.flatMap((baseline) => (baseline.inherited ? [] : readNotes(store, baseline)));
    const checks = listCommandChecks(plan.order);
    this.sealed = new Map(
      checks.map((check) => [hashCheck(check), notes.flatMap((each) => each.checks[checkId(check)] ?? [])]),
    );
    const { passed = [], red = [] } = requireGuards(catalogue.state, entry.name);
    this.passedChecks = passed;
    this.redChecks = red.filter((check) => !passed.includes(check));
    this.journal = listChanges(call.services, {}).filter(({ id }) => !leftOut.some((each) => each.id === id));
  }

  /** Whether the test or the check has been seen to pass. Only such a one can be flaky. */
  hasPassedEarlier({ check, file, name }: Failure): boolean {
    if (file === "" && name === "") return this.passedChecks.includes(check);
    const tests = this.sealed.get(check)?.flatMap((report) => report.tests) ?? [];
    const own = tests.filter((test) => test.file === file && (name === "" || test.name === name));
    return (
      own.some(({ status }) => status === "passed") && (name === "" || own.every(({ status }) => status !== "failed"))
    );
  }

  /** Without `trustsReads` only a run decides: what no read explains may as well come from a port that is taken. */
  async blame(trial: Trial, { trustsReads = true }: { trustsReads?: boolean } = {}): Promise<Blamed[]> {
    const reach = new Reach(trial.context);
    const isReachedBy = ({ file, name }: Failure, entries: JournalEntry[]): boolean => {
      const paths = entries.map(({ path }) => path);
      if (!trustsReads) return paths.length > 0;
      // A file that does not load has read only part of what it needs.
      return reach.isReachedBy(file, paths) || (file !== "" && name === "" && paths.some(isCode));
    };
    const own = this.journal.filter(({ agent }) => agent === this.agent);
    const suspect = trial.failures.filter((failure) => {
      const changes = this.listSince(failure, own);
      return !this.wasRed(failure) && (isReachedBy(failure, changes) || (changes.length > 0 && this.wasOwn(failure)));
    });
    const caused: Failure[] = [];
    const groups = [
      ...groupBy(suspect, (failure) =>
        this.listSince(failure, own)
          .map(({ id }) => id)
          .join(),
      ).values(),
    ];
    for (const [at, failures] of groups.entries())
      caused.push(
        ...(at < MAX_RUNS
          ? await this.findCaused(trial, failures, this.listSince(failures[0] as Failure, own), trustsReads)
          : failures),
      );

    const byAgent = groupBy(
      this.journal.filter(({ agent }) => agent !== this.agent),
      ({ agent }) => agent,
    );
    // With no baseline, what has never been seen to pass is taken for red.
    const isUntried = ({ check }: Failure): boolean => ![...this.passedChecks, ...this.redChecks].includes(check);
    return trial.failures.map((failure) => {
      const isRed = this.wasRed(failure) || (isUntried(failure) && !this.hasPassedEarlier(failure));
      const blame: Blame = caused.includes(failure)
        ? "own"
        : !isRed
          ? "other"
          : isReachedBy(failure, own)
            ? "red"
            : "unreached";
      const authors = [...byAgent].flatMap(([agent, entries]) =>
        blame === "other" && isReachedBy(failure, this.listSince(failure, entries)) && !this.isCleared(agent, failure)
          ? agent
          : [],
      );
      return { ...failure, blame, authors };
    });
  }

  /**
   * Finds the agent's failures behind a check that others' changes end before its tests, as in `lint && test`. It runs
   * without their changes to the files that the output names, and counts only tests that read none of those.
   */
  async blameBehind(trial: Trial, blamed: Blamed[]): Promise<{ trial: Trial; blamed: Blamed[] } | undefined> {
    if (blamed.some(({ blame }) => blame === "own")) return undefined;
    const inTheWay = blamed.flatMap((failure) => {
      const ran = trial.checks.find(({ hash }) => hash === failure.check);
      const hasTests = this.sealed.get(failure.check)?.some(({ tests }) => tests.length > 0);
      const changes = this.listSince(failure, this.journal);
      if (!hasTests || ran?.report?.tests.length || !changes.some(({ agent }) => agent === this.agent)) return [];
      return changes.filter(
        ({ agent, path }) => agent !== this.agent && ran?.result.output_tail.includes(toText(path)),
      );
    });
    if (inTheWay.length === 0) return undefined;
    const blamer = new Blamer(this.auditContext, this.agent, [...this.leftOut, ...new Set(inTheWay)], this.date);
    const behind = await tryCopy(this.auditContext, (await blamer.describeWithout([])).edits);
    const [reach, paths] = [new Reach(behind.context), inTheWay.map(({ path }) => path)];
    const failures = behind.failures.filter(({ file, name }) => name !== "" && !reach.isAnyUsedBy(file, paths));
    const own = (await blamer.blame({ ...behind, failures })).filter(({ blame }) => blame === "own");
    return own.length > 0 ? { trial: behind, blamed: own } : undefined;
  }

  /** Lists those of the changes that may have caused the failure. To put back an edited test only shows it. */
  private listSince(failure: Failure, entries: JournalEntry[]): JournalEntry[] {
    const { since, hidden } = this.date(failure);
    return entries.filter(({ id, path }) => id > since.journal && !(hidden && classifyByConvention(path)));
  }

  /** Whether it has been put down to this agent before, as the full audit may do where the reads show nothing. */
  private wasOwn(failure: Failure): boolean {
    const { catalogue, entry } = this.auditContext;
    const blamed = catalogue.state.get(toFrozenFact(entry.name, this.agent))?.data.blamed ?? [];
    return blamed.some((each) => each.blame === "own" && hasFailure([each], failure));
  }

  /** Whether that agent's own last stop found the failure not to be its doing. */
  private isCleared(agent: string | null, failure: Failure): boolean {
    const { catalogue, entry } = this.auditContext;
    const blamed = catalogue.state.get(toFrozenFact(entry.name, agent ?? ""))?.data.blamed ?? [];
    return hasFailure(
      blamed.filter(({ blame }) => blame === "other"),
      failure,
    );
  }

  private describeWithout(changes: JournalEntry[]): Promise<Undone> {
    const { call, plan } = this.auditContext;
    const entries = [...this.leftOut, ...changes];
    return call.services.workers.run("describeWithout", {
      ...call.services.toScanPlace(),
      entries,
      inputs: plan.contract.inputs,
    });
  }

  /** Whether it failed at the seal, and has not passed since. */
  private wasRed({ check, file, name }: Failure): boolean {
    const reports = this.sealed.get(check) ?? [];
    const red = reports.flatMap(({ tests }) => tests.filter(({ status }) => status === "failed"));
    const broken = reports.flatMap((report) => report.broken);
    const hasNeverPassed = this.redChecks.includes(check);
    if (file === "" && name === "") return hasNeverPassed && red.length + broken.length === 0;
    const hadNoTests = hasNeverPassed && reports.every(({ tests }) => tests.length === 0);
    return hadNoTests || broken.includes(file) || red.some((test) => test.file === file && test.name === name);
  }

  /** Returns the failures that are not there once these changes of the agent's are taken out. */
  private async findCaused(
    trial: Trial,
    failures: Failure[],
    changes: JournalEntry[],
    mayInfer: boolean,
  ): Promise<Failure[]> {
    const without = await this.describeWithout(changes);
    const isAsBefore = (failure: Failure): boolean =>
      this.hasPassedEarlier(failure) && without.fingerprint === this.date(failure).since.fingerprint;
    if (mayInfer && failures.every(isAsBefore) && !mayLackNeighbours(trial)) return failures;
    this.auditContext.call.progress({ kind: "working", message: "running the checks without this agent's changes" });
    const before = await tryCopy(this.auditContext, without.edits);
    const paths = [...new Set(changes.map(({ path }) => toText(path)))];
    return failures.filter((failure) => isNewFailure(failure, trial, before, paths));
  }
}

/** Whether the failure came with the changes to these files. `before` is a run without them. */
export function isNewFailure(
  failure: Failure,
  now: Pick<Trial, "checks">,
  before: Pick<Trial, "checks" | "failures">,
  paths: string[],
): boolean {
  const { check, file, name } = failure;
  if (hasPassedIn(before.checks, failure)) return true;
  const readOutput = ({ checks }: Pick<Trial, "checks">): string | undefined =>
    checks.find(({ hash }) => hash === check)?.result.output_tail;
  const [earlier, later = ""] = [readOutput(before), readOutput(now)];
  const isOwnFile = paths.includes(file);
  // An earlier step failed there, and hid this check.
  if (earlier === undefined) return isOwnFile;
  // A linter that was red already may have more to say, of this agent's files.
  if (hasFailure(before.failures, failure))
    return file === "" && name === "" && paths.some((path) => later.includes(path) && !earlier.includes(path));
  const wasHidden = [file, ""].some((each) => hasFailure(before.failures, { ...failure, file: each, name: "" }));
  return isOwnFile || !wasHidden;
}
