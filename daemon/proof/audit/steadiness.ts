// Whether the files stayed the same while the checks ran, and when the checks must run again to tell.

import { dirname, extname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { StepResult } from "../../../shared/protocol/results";
import { sumSelected } from "../../../shared/step-results";
import { capped } from "../../../shared/text";
import { isBuildOutput } from "../../rules/guards/edits";
import type { AuditRecord } from "../../state/plans/facts";
import { summariseStepResults } from "../../state/plans/step-records";
import type { FileList, Fingerprint } from "../../storage/workspace/fingerprint";

export const NO_FILES: FileList = { paths: [], count: 0 };

/** What was seen of one run of every step. */
export interface Observation {
  steps: StepResult[];
  before: Fingerprint;
  after: Fingerprint;
  /** Whether git moved the checkout meanwhile, even away and back. */
  hasMoved: boolean;
  /** What the checks read outside the fingerprint, and changed while they ran. */
  moved: string[];
  /** Of the files whose content changed, those that the probes saw a check write. */
  seenWritten?: string[];
}

/** What the checks write on every run. */
export type Outputs = Pick<AuditRecord, "rewritten" | "outputs">;

/** The pass that counts, with the writes that may be put down to its checks. */
export type FinalPass<Pass extends Observation = Observation> = Pass & {
  expected: Outputs;
  /** The same files changed in the pass before, too. */
  isRestless?: boolean;
};

/**
 * Runs the checks, and again for each doubt that another pass can settle. `known` is from the last audit. `isOthers`
 * tells whether somebody else is at work on any of these files.
 */
export async function runUntilStable<Pass extends Observation>(
  runPass: () => Promise<Pass>,
  known: Outputs,
  isOthers: (paths: string[]) => Promise<boolean> = async () => false,
): Promise<FinalPass<Pass>> {
  const first = await runPass();
  // The checks may have seen another branch, so neither their success nor their failure counts.
  const pass = first.hasMoved && hasSameContent(first) ? await runPass() : first;
  if (hasSameContent(pass) || pass.hasMoved) return settleWrites(runPass, pass, known);

  // Either somebody edited these files, or a check rebuilt them. A build leaves them as they are the second time.
  const unexplained = pass.after.changed.paths.filter(
    (path) => !isBuildOutput(path) && !pass.seenWritten?.includes(path) && !known.rewritten.paths.includes(path),
  );
  if (unexplained.length > 0 && (await isOthers(unexplained))) return { ...pass, expected: known };
  const second = await runPass();
  const { changed, written } = second.after;
  if (!isUnchanged(second))
    return { ...second, expected: known, isRestless: !second.hasMoved && isAlike(changed, pass.after.changed) };
  const isRebuild =
    isDeepStrictEqual(written, pass.after.written) || unexplained.every((path) => written.paths.includes(path));
  return isRebuild ? settleWrites(runPass, second, toOutputs(pass)) : { ...pass, expected: known };
}

/**
 * A file that was written and reads the same again is either a check's own output, or an edit that was undone after
 * the checks had seen it. So is one outside the fingerprint that they read and that changed meanwhile. A check does it
 * every time, so another pass tells the two apart.
 */
async function settleWrites<Pass extends Observation>(
  runPass: () => Promise<Pass>,
  pass: Pass,
  known: Outputs,
): Promise<FinalPass<Pass>> {
  const isInDoubt = hasPassed(pass) && isUnchanged(pass) && !isExplained(pass, known);
  return isInDoubt ? { ...(await runPass()), expected: toOutputs(pass) } : { ...pass, expected: known };
}

function isAlike(later: FileList, earlier: FileList): boolean {
  const patterns = earlier.paths.map(toOutputPattern);
  return later.paths.every((path) => patterns.includes(toOutputPattern(path)));
}

export function hasPassed({ steps }: Observation): boolean {
  return summariseStepResults(steps) === "passed";
}

/** Whether the result holds for the fingerprinted files. A failure stands even if some write is unexplained. */
export function isSteady(pass: FinalPass): boolean {
  return isUnchanged(pass) && (!hasPassed(pass) || isExplained(pass, pass.expected));
}

/** Lists what changed under the checks. It is empty for a steady pass. */
export function listChanges(pass: FinalPass): FileList {
  if (isSteady(pass)) return NO_FILES;
  const { after, hasMoved, moved } = pass;
  const { paths, count } = hasSameContent(pass) ? after.written : after.changed;
  const others = [...(hasMoved ? [".git/HEAD"] : []), ...moved];
  return { paths: capped([...others, ...paths]), count: count + others.length };
}

/** Returns what was written during the pass, supposing that its checks wrote it. */
export function toOutputs({ after, moved }: Observation): Outputs {
  const outputs = [...new Set(moved.map(toOutputPattern))];
  return { rewritten: after.written, outputs: outputs.length > 0 ? outputs : undefined };
}

function hasSameContent({ before, after }: Observation): boolean {
  return before.digest === after.digest;
}

function isUnchanged(pass: Observation): boolean {
  return hasSameContent(pass) && !pass.hasMoved;
}

function isExplained({ steps, after: { written }, moved }: Observation, { rewritten, outputs = [] }: Outputs): boolean {
  // A selection writes other files each time, and no proof rests on it.
  if (sumSelected(steps)) return true;
  const isOutput = (path: string): boolean => outputs.includes(toOutputPattern(path));
  return (written.count === 0 || isDeepStrictEqual(written, rewritten)) && moved.every(isOutput);
}

/** Returns `folder/*.ext`, which is the same for a file that a check writes under a new name on each run. */
function toOutputPattern(path: string): string {
  return join(dirname(path), `*${extname(path)}`);
}
