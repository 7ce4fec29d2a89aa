// Runs, of each command, only what the changes since its last run can reach, and keeps each run for the next stop.

import type { Selected, StepResult } from "../../../shared/protocol/results";
import { checksIn, sumSelected } from "../../../shared/step-results";
import { sha256 } from "../../base/support/digest";
import { type CommandCheck, checkKey } from "../../rules/contract/check";
import { classifyByConvention } from "../../rules/guards/conventions";
import { listTestFiles } from "../../rules/selection/reached";
import type { CheckAddress, Chosen } from "../../rules/selection/tasks";
import type { Selection } from "../../rules/test-reports/probe";
import { toPathFromRoot } from "../../rules/test-reports/runner-output";
import type { Edit } from "../../storage/scratch/edits";
import { type CheckContext, type CommandRun, type LastRuns, listOwnFolders } from "./context";

const LONG_SUITE_MS = 10_000;

type Start = (selection: Selection | undefined) => Promise<CommandRun>;

export async function runSelected(check: CommandCheck, context: CheckContext, start: Start): Promise<CommandRun> {
  const run = await selectAndRun(check, context, start);
  if (run.selected) context.lastRuns?.selections.push(run.selected);
  return run;
}

async function selectAndRun(check: CommandCheck, context: CheckContext, start: Start): Promise<CommandRun> {
  const { lastRuns, workers, root } = context;
  if (!lastRuns?.soFar) return start(undefined);
  const { soFar } = lastRuns;
  const { id } = toAddress(check, root, lastRuns);
  const alsoRun = soFar.get(id);
  const startedAtMs = Date.now();
  const chosen = lastRuns.chosen?.get(id) ?? (await choose(check, context, lastRuns));
  if (chosen.kind === "whole") {
    soFar.set(id, "whole");
    return start(undefined);
  }
  if (chosen.kind === "none") {
    const selected = { ran: 0, left_out: Math.max(1, listTestFiles(chosen.last.record).length) };
    const unrun = { ending: { kind: "exited", code: check.expect_exit } as const, text: "", isCarried: true };
    return {
      ...chosen.last,
      ...unrun,
      startedAtMs,
      selected,
      foreignCode: undefined,
      replaced: [],
    };
  }
  const { report, record, ...run } = await start(chosen.selection);
  const ran = listTestFiles(record).map((file) => toPathFromRoot(file, root));
  const leftOut = new Set(report?.leftOut);
  const fresh = ran.filter((file) => !leftOut.has(file));
  soFar.set(id, [...new Set([...(Array.isArray(alsoRun) ? alsoRun : []), ...fresh])]);
  const whole = await workers.run("completeRun", { last: chosen.last, run: { report, record } });
  return { ...run, ...whole, startedAtMs, selected: { ran: fresh.length, left_out: leftOut.size } };
}

async function choose(check: CommandCheck, context: CheckContext, lastRuns: LastRuns): Promise<Chosen> {
  const { workers, root, reads } = context;
  const { soFar, parent, edits, pinned } = lastRuns;
  const address = toAddress(check, root, lastRuns);
  const alsoRun = soFar?.get(address.id);
  if (alsoRun === "whole") return { kind: "whole" };
  const base = lastRuns.base && {
    id: toAddress(check, root, { ...lastRuns, ...lastRuns.base }).id,
    edits: lastRuns.base.edits,
  };
  const given = {
    alsoRun,
    isDivisible: check.expect_exit === 0 && check.output_regex === undefined,
    followsBuild: reads.some((record) => record.root === root && !record.coversCommand),
    isReplay: base !== undefined,
  };
  return workers.run("selectTests", { ...address, ...given, parent, edits, pinned, base });
}

/**
 * If none of the commands would be started in a copy with these edits, returns a context that judges them by their last
 * runs. That spares making the copy.
 */
export async function spareCopy(
  context: CheckContext,
  edits: Edit[],
  commands: CommandCheck[],
): Promise<CheckContext | undefined> {
  const lastRuns = pinFiles(context.lastRuns, edits);
  if (!lastRuns?.soFar) return undefined;
  const chosen = new Map<string, Chosen>();
  for (const check of commands) {
    const choice = await choose(check, context, lastRuns);
    if (choice.kind !== "none") return undefined;
    chosen.set(toAddress(check, context.root, lastRuns).id, choice);
  }
  // These results are of other files than the workspace's, so nothing of them may reach its own run.
  const known = { ...context.known, passed: new Map(context.known.passed) };
  const apart = { known, reads: [], reports: new Map(), sharing: undefined, supervise: undefined };
  return { ...context, ...apart, expected: async () => [], lastRuns: { ...lastRuns, chosen } };
}

/** Counts another plan's run as one of this stop's, so that a retry or a second pass leaves none of it out. */
export function noteSharedRun(
  check: CommandCheck,
  context: CheckContext,
  { selected, report, record }: CommandRun,
): void {
  const id = nameLastRun(check, context);
  const files = listTestFiles(record).map((file) => toPathFromRoot(file, context.root));
  if (id)
    context.lastRuns?.soFar?.set(id, selected ? files.filter((file) => !report?.leftOut?.includes(file)) : "whole");
}

/** Returns the id of the last run that the check is selected from, if it may be. */
export function nameLastRun(check: CommandCheck, { root, lastRuns }: CheckContext): string | undefined {
  return lastRuns?.soFar && toAddress(check, root, lastRuns).id;
}

/** Keeps a run that was carried out on the workspace's own files, or in a replay of them. */
export async function keepRun(
  check: CommandCheck,
  context: CheckContext,
  run: CommandRun,
  passed: boolean,
): Promise<void> {
  const { lastRuns, workers, root, env } = context;
  if (!lastRuns || lastRuns.edits.length > 0 || run.isCarried) return;
  const { report, record, selected, startedAtMs } = run;
  await workers.run("keepLastRun", {
    ...toAddress(check, root, lastRuns),
    ...{ env, excluded: listOwnFolders(context), startedAtMs },
    run: { passed, report, record },
    isSelected: selected !== undefined,
  });
}

/**
 * Returns the last runs for a copy with these edits. A replay has runs of its own, for as long as it has the same forms.
 * Which other test files it lacks makes no difference to its tests.
 */
export function pinFiles(lastRuns: LastRuns | undefined, edits: Edit[]): LastRuns | undefined {
  if (!lastRuns) return undefined;
  const forms = new Map(edits.map(({ path, content }) => [path, content]));
  const kept = [...forms].filter(([path, content]) => content !== null || classifyByConvention(path) !== "test");
  const name = sha256(JSON.stringify([kept, kept.length === forms.size]));
  const outer = lastRuns.base ?? lastRuns;
  const base = { conditions: outer.conditions, edits: [...outer.edits, ...edits] };
  return { ...lastRuns, conditions: [lastRuns.conditions, name], pinned: [...lastRuns.pinned, ...forms.keys()], base };
}

/**
 * Once every check has run whole, so does all that verifies them, for a proof. But where test files share a process, a
 * whole replay is the whole suite again, and a long one is left to the full audit.
 */
export function endSelectionIfWhole(context: CheckContext, steps: StepResult[]): CheckContext {
  const ms = steps.flatMap(checksIn).reduce((sum, { duration_ms }) => sum + duration_ms, 0);
  return sumSelected(steps) || (ms >= LONG_SUITE_MS && sharesProcess(context)) ? context : withoutSelection(context);
}

export function withoutSelection(context: CheckContext): CheckContext {
  const { lastRuns } = context;
  return { ...context, lastRuns: lastRuns && { ...lastRuns, soFar: undefined } };
}

export function sharesProcess({ reads }: CheckContext): boolean {
  return reads.some((record) => record.sharesProcess);
}

/** Returns what a selection left out of these steps, or else of a replay. Undefined if all has run whole. */
export function findSelected({ lastRuns }: CheckContext, steps: StepResult[]): Selected | undefined {
  return sumSelected(steps) ?? lastRuns?.selections[0];
}

function toAddress(check: CommandCheck, root: string, { store, conditions, fingerprint }: LastRuns): CheckAddress {
  return {
    id: sha256(JSON.stringify([checkKey({ ...check, retries: 0 }), conditions])).slice(0, 32),
    root,
    store,
    fingerprint,
  };
}
