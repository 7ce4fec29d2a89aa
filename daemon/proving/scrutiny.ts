// What an audit asks of checks that have passed, before it takes them for proof.
import type { Proof } from "../../shared/schemas/doctor";
import { countTests } from "../checks/judge-tests";
import { kindByConvention } from "../guards/conventions";
import type { HeldOut } from "../plans/active-request";
import type { Objection } from "../plans/facts";
import type { Comparison, Ground } from "./ground";
import { runHeldOut } from "./held-out";
import { judgeRedness } from "./red-first";
import { replay } from "./replay";

export interface Scrutiny {
  objection?: Objection | undefined;
  proof?: Proof;
  notRed: string[];
}

export interface Circumstances {
  comparisons: Comparison[];
  heldOut: HeldOut | undefined;
  /** Files that were written while the checks ran, though they read as before. */
  rewritten: string[];
}

export async function scrutinise(
  ground: Ground,
  { comparisons, heldOut, rewritten }: Circumstances,
): Promise<Scrutiny> {
  const reports = [...ground.context.reports.values()].flatMap((report) => report ?? []);
  const tests = reports.reduce((sum, report) => sum + countTests(report).passed, 0);
  const strength: Proof["strength"] = [tests > 0 ? "named_tests" : "exit_code"];
  const [sealed] = comparisons;
  if (!sealed) throw new Error(`plan ${ground.entry.name} is sealed without its guards`);

  // Another process may have swapped the tests for the length of the run.
  const isSuspect = rewritten.some((path) => ["test", "hook"].includes(kindByConvention(path) ?? ""));
  const replays = comparisons.filter((each) => each.needsReplay || (isSuspect && each === sealed));
  for (const comparison of replays) {
    const objection = await replay(ground, comparison);
    if (objection) return { objection, notRed: [] };
  }
  if (replays.length > 0) strength.push("replayed");

  const { objection: neverRed, isProven, notRed } = await judgeRedness(ground, sealed);
  if (isProven) strength.push("red_first");
  const objection = neverRed ?? (heldOut && (await runHeldOut(ground, heldOut, sealed)));
  if (heldOut) strength.push("held_out");
  return objection ? { objection, notRed } : { proof: { strength, tests }, notRed };
}
