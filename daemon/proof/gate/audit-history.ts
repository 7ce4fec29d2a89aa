// Runs in the ledger worker. The facts hold only a plan's last audit, and a commit may be older than that.

import { type AuditRecord, type StepRecord, toAuditFact, toStepFacts } from "../../state/plans/facts";
import { hasFailedCheck } from "../../state/plans/step-records";
import { withDatabase } from "../../storage/ledger/database";
import { type LedgerRecord, parseLine } from "../../storage/ledger/record";
import { type Chain, Walk } from "../../storage/ledger/walk";

/** A record that has neither key is not worth parsing. */
const FACT_KEYS = [Buffer.from(',"sets":'), Buffer.from(',"clears":')];

/** A plan's latest results on one set of files. */
interface TreeResults {
  audit: LedgerRecord<AuditRecord> | undefined;
  /** The steps whose last result on these files was not a pass, by the name of their fact. */
  unmet: Map<string, LedgerRecord<StepRecord>>;
}

/** By fingerprint. */
export type AuditHistory = Map<string, TreeResults>;

export interface HistoryQuery {
  chain: Chain;
  plans: { name: string; contract: string }[];
}

/** Returns, for each plan, its contract's results on each set of files. Every record is authenticated as it is read. */
export function readAuditHistory({ chain, plans }: HistoryQuery): AuditHistory[] {
  const found = plans.map((plan) => ({ ...plan, auditHistory: new Map<string, TreeResults>() }));
  const addToAll = (record: LedgerRecord): void => {
    for (const { name, contract, auditHistory } of found) addToHistory(record, name, contract, auditHistory);
  };
  // A fact outlives its record's segment.
  chain.facts.filter(({ seq }) => seq <= chain.dropped.count).forEach(addToAll);
  const walk = new Walk(chain, (line) => {
    if (FACT_KEYS.some((key) => line.includes(key))) addToAll(parseLine(line));
  });
  withDatabase(chain.files.ledger, (db) => walk.verifyToEnd(db));
  return found.map(({ auditHistory }) => auditHistory);
}

/** Adds the ledger's next record to the history of this plan's contract. */
export function addToHistory(record: LedgerRecord, plan: string, contract: string, auditHistory: AuditHistory): void {
  const ensureResults = (fingerprint: string): TreeResults => {
    const results = auditHistory.get(fingerprint) ?? { audit: undefined, unmet: new Map() };
    auditHistory.set(fingerprint, results);
    return results;
  };
  if (record.sets === toAuditFact(plan)) {
    const audit = record as LedgerRecord<AuditRecord>;
    // An audit whose files changed under it says nothing about any tree, and a selection that passed says too little.
    if (audit.data.contract === contract && !["inputs_changed", "selected"].includes(audit.data.result))
      ensureResults(audit.data.fingerprint).audit = audit;
  } else if (record.sets?.startsWith(toStepFacts(plan))) {
    const step = record as LedgerRecord<StepRecord>;
    const { fingerprint, result } = step.data;
    if (fingerprint === null) return;
    if (result.status === "verified") auditHistory.get(fingerprint)?.unmet.delete(record.sets);
    else ensureResults(fingerprint).unmet.set(record.sets, step);
    // A failure withdraws the proof of these files, and of no others. Only an audit makes a new one.
    if (hasFailedCheck(result)) ensureResults(fingerprint).audit = undefined;
  } else if (record.clears?.some((prefix) => toAuditFact(plan).startsWith(prefix))) {
    // Amending or closing a plan ends its earlier proofs as it ends the last one.
    auditHistory.clear();
  }
}

declare module "../../base/workers/workers" {
  interface Tasks {
    readAuditHistory: typeof readAuditHistory;
  }
}
