// Runs in the ledger worker. The facts hold only a plan's last audit, and a commit may be older than that.
import type { StateFiles } from "../../shared/location/workspace";
import { ChainWalker } from "../ledger/chain";
import { Database } from "../ledger/database";
import type { Head } from "../ledger/head";
import { EMPTY_CHAIN, type LedgerRecord, parseRow, type Row } from "../ledger/record";
import { readSegment } from "../ledger/segments";
import { type AuditRecord, auditFact, type StepRecord, stepFacts } from "../plans/facts";
import { hasFailedCheck } from "../proving/step-records";

/** The last word on a plan, for one set of files. */
export interface Trial {
  audit: LedgerRecord<AuditRecord> | undefined;
  /** The steps whose last result on these files was not a pass, by the name of their fact. */
  unmet: Map<string, LedgerRecord<StepRecord>>;
}

/** By fingerprint. */
export type Trials = Map<string, Trial>;

export interface TrialQuery {
  files: StateFiles;
  head: Head;
  key: Uint8Array;
  plans: { name: string; contract: string }[];
}

/** For each plan, what its contract has been tried on. Every record is authenticated as it is read. */
export function readTrials({ files, head, key, plans }: TrialQuery): Trials[] {
  const found = plans.map((plan) => ({ ...plan, trials: new Map<string, Trial>() }));
  const walker = new ChainWalker(EMPTY_CHAIN, head, key);
  const accept = (row: Row): void => {
    walker.accept(row);
    const record = parseRow(row);
    if (record.sets ?? record.clears)
      for (const { name, contract, trials } of found) note(record, name, contract, trials);
  };
  const db = new Database(files.ledger);
  try {
    db.reading(() => {
      for (const row of db.iterate<Row>("SELECT seq, body, mac FROM records ORDER BY seq")) {
        while (walker.end.count + 1 < row.seq) readSegment(files.archive, walker.end.count + 1).forEach(accept);
        accept(row);
      }
    });
  } finally {
    db.close();
  }
  walker.assertReachedHead();
  return found.map(({ trials }) => trials);
}

function note(record: LedgerRecord, plan: string, contract: string, trials: Trials): void {
  const trialOn = (fingerprint: string): Trial => {
    const trial = trials.get(fingerprint) ?? { audit: undefined, unmet: new Map() };
    trials.set(fingerprint, trial);
    return trial;
  };
  if (record.sets === auditFact(plan)) {
    const audit = record as LedgerRecord<AuditRecord>;
    // An audit whose files moved under it says nothing about any tree.
    if (audit.data.contract === contract && audit.data.result !== "inputs_changed")
      trialOn(audit.data.fingerprint).audit = audit;
  } else if (record.sets?.startsWith(stepFacts(plan))) {
    const step = record as LedgerRecord<StepRecord>;
    const { fingerprint, result } = step.data;
    if (fingerprint === null) return;
    if (result.status === "verified") trials.get(fingerprint)?.unmet.delete(record.sets);
    else trialOn(fingerprint).unmet.set(record.sets, step);
    // A failure withdraws the proof of these files, and of no others. Only an audit makes a new one.
    if (hasFailedCheck(result)) trialOn(fingerprint).audit = undefined;
  } else if (record.clears?.some((prefix) => auditFact(plan).startsWith(prefix))) {
    // Amending or closing a plan ends its earlier proofs as it ends the last one.
    trials.clear();
  }
}
