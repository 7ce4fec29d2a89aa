/** From the most lenient to the strictest. */
export const PROFILES = ["light", "standard", "strict"] as const;
export type Profile = (typeof PROFILES)[number];

/** From the most lenient to the strictest. */
export const MODES = ["parallel-warn", "serial", "parallel-strict"] as const;
export type Mode = (typeof MODES)[number];

/** The built-in rules that guess from text, and so may raise a false alarm. */
export const WAIVABLE_RULES = ["NO_SECRET_LEAK", "ADV-HARDCODED-PASS", "ADV-IGNORED-ERROR", "ADV-WEAK-ONLY"] as const;
export type WaivableRule = (typeof WAIVABLE_RULES)[number];

export const SCHEMA_NAMES = ["plan", "request", "supervisor", "policy", "bundle", "action", "doctor"] as const;
export type SchemaName = (typeof SCHEMA_NAMES)[number];

/** The programs that run coding agents, and call our hooks. */
export const HOSTS = ["claude", "codex", "gemini", "cursor", "copilot", "opencode"] as const;
export type Host = (typeof HOSTS)[number];

export const HOOK_TARGETS = [...HOSTS, "git"] as const;
export type HookTarget = (typeof HOOK_TARGETS)[number];

/** How far a run goes without being asked. */
export const AUTOMATION_PROFILES = [
  "manual",
  "review",
  "supervised",
  "cautious",
  "trusted",
  "auto",
  "ci",
  "full-auto",
] as const;
export type AutomationProfile = (typeof AUTOMATION_PROFILES)[number];
