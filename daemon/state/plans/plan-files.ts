import { readdirSync } from "node:fs";
import { join } from "node:path";
import { ignoring } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import { CONTROL_DIR } from "../../../shared/location/root";
import { NAME_PATTERN } from "../../../shared/schemas/common";
import { InvalidDocument } from "../../base/documents/invalid";
import { readControlFile } from "../../base/documents/read";
import { type Plan, parsePlan } from "../../rules/contract/parse-plan";
import { findLender } from "../../storage/workspace/borrowed";

export const DEFAULT_PLAN = "default";
const PLANS_DIR = `${CONTROL_DIR}/plans`;
/** Of the texts of all the plans that are kept parsed. A count would be passed by one workspace with many plans. */
const MAX_CACHED_CHARACTERS = 8 * LIMITS.planBytes;

export interface PlanFile {
  name: string;
  /** Relative to the workspace. */
  file: string;
  /** Undefined when the file has problems. */
  plan: Plan | undefined;
  problems: string[];
  warnings: string[];
}

export function toPlanPath(name: string): string {
  return name === DEFAULT_PLAN ? `${CONTROL_DIR}/plan.json` : `${PLANS_DIR}/${name}.json`;
}

/** Reads every plan file in the workspace. One that cannot be used is listed with its problems, never skipped. */
export function readPlanFiles(root: string): PlanFile[] {
  const entries = ignoring(["ENOENT", "ENOTDIR"], () => readdirSync(join(root, PLANS_DIR))) ?? [];
  // Editors and macOS leave hidden files beside the real ones.
  const named = entries.filter((entry) => /\.json$/i.test(entry) && !entry.startsWith("."));
  const files = named.map((entry) => {
    const name = entry.slice(0, -".json".length);
    if (entry.endsWith(".json") && NAME_PATTERN.test(name) && name !== DEFAULT_PLAN) return readPlanFile(root, name);
    const file = `${PLANS_DIR}/${entry}`;
    const problem = `${file}: a plan's name takes letters, digits, dots, dashes and underscores, is not "default", and is followed by ".json" in lower case; rename the file`;
    return { name: `plans/${entry}`, file, plan: undefined, problems: [problem], warnings: [] };
  });
  return [readPlanFile(root, DEFAULT_PLAN), ...files].filter((file) => file !== undefined);
}

/** Like `readPlanFiles`, for callers without the ledger. A worktree that has no plan of its own gets its lender's. */
export function readOwnOrLentPlanFiles(root: string): PlanFile[] {
  const own = readPlanFiles(root);
  const lender = own.length === 0 ? findLender(root) : undefined;
  return lender === undefined ? own : readPlanFiles(lender);
}

export function readPlanFile(root: string, name: string): PlanFile | undefined {
  const file = toPlanPath(name);
  try {
    const source = readControlFile(root, file, LIMITS.planBytes);
    if (source === undefined) return undefined;
    const plan = parsePlanCached(source, file);
    return { name, file, plan, problems: [], warnings: plan.warnings };
  } catch (error) {
    if (!(error instanceof InvalidDocument)) throw error;
    return { name, file, plan: undefined, problems: error.problems, warnings: error.warnings };
  }
}

const parsed = new Map<string, Plan[]>();
let parsedCharacters = 0;

/**
 * Parses a plan, with a cache keyed by its text. Every verdict reads each plan and its seal, and a large plan is slow
 * to parse.
 */
export function parsePlanCached(source: string, file: string): Plan {
  const recent = parsed.get(file) ?? [];
  const known = recent.find((candidate) => candidate.source === source);
  if (!known) parsedCharacters += source.length;
  if (parsedCharacters > MAX_CACHED_CHARACTERS) {
    parsed.clear();
    parsedCharacters = 0;
  }
  const plan = known ?? parsePlan(source, file);
  parsed.set(file, [...new Set([plan, ...recent])].slice(0, 2));
  return plan;
}
