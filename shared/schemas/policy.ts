import * as z from "zod";
import { LIMITS } from "../limits";
import { anyCase, nonBlank } from "./common";

export const RULE_KINDS = ["forbid_regex", "require_truthy", "require_empty"] as const;
export type RuleKind = (typeof RULE_KINDS)[number];

// The Python tool takes a number for an id, and digits in quotes for a level.
const id = z.preprocess((value) => (typeof value === "number" ? String(value) : value), nonBlank.trim().max(200));
const level = z.preprocess(
  (value) => (typeof value === "string" && /^\s*\d+\s*$/.test(value) ? Number(value) : value),
  z.int().min(0).max(5),
);
const prose = z.string().max(2000).nullish();

const ruleSchema = z.looseObject({
  id: id.optional().describe("Unique in its folder."),
  rule_id: id.optional().describe("Another name for `id`."),
  kind: anyCase(RULE_KINDS),
  field: nonBlank.trim().max(200).describe("A dotted path, such as workspace.git.untracked."),
  pattern: z.string().nullish().describe("For forbid_regex: a Python pattern, searched for in any case."),
  level: level.default(3).describe("The lowest level that fires decides: 4 gives UNKNOWN, any other FAIL."),
  detail: prose.describe("What to say when the rule fires."),
  question: prose.describe("What the rule asks. A note for readers."),
});
export type WrittenRule = z.output<typeof ruleSchema>;

export const ruleListSchema = z.array(ruleSchema).max(LIMITS.policyRules);
export const ruleTableSchema = z.looseObject({ $schema: z.string().optional(), rules: ruleListSchema });
export const policySchema = z.union([ruleTableSchema, ruleListSchema]).meta({ title: "plan-auditor policy" });
