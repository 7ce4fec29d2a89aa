import { readdirSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { codeOf, messageOf, UserError } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import { CONTROL_DIR } from "../../../shared/location/root";
import type { Settings } from "../../../shared/schemas/settings";
import { capped } from "../../../shared/text";
import { InvalidDocument } from "../../base/documents/invalid";
import { readControlFile } from "../../base/documents/read";
import { locateControlFile } from "../../storage/workspace/borrowed";
import { normalisePath } from "../contract/check";
import { DEFAULT_SETTINGS } from "../contract/settings";
import { type Policy, parsePolicy } from "./parse-policy";
import { looksLikePolicy } from "./recognise";
import type { Rule } from "./rule";

const OWN_FOLDER = `${CONTROL_DIR}/policies`;
const MAX_CACHED_FILES = 256;

export const MEND_POLICY = "Mend the file, or put it back as it was.";

export interface Policies {
  /** Those of the files that are valid. */
  rules: Rule[];
  problems: string[];
  warnings: string[];
  /** Every file that was taken for a policy, valid or not. */
  files: string[];
}

/** Relative to the workspace. */
export function policyFolders({ policies_dir }: Pick<Settings, "policies_dir">): string[] {
  return [...new Set([normalisePath(policies_dir).replace(/\/$/, ""), OWN_FOLDER])];
}

/** Editors and macOS leave hidden files beside the real ones. */
export function hasPolicyName(file: string): boolean {
  return /^[^.].*\.(json|toml)$/is.test(posix.basename(file));
}

/** A file that holds one of the `sealed` rules is ours, whatever it has come to look like. */
export function readPolicies(root: string, settings: Settings, sealed: Rule[] = []): Policies {
  const found: Policies = { rules: [], problems: [], warnings: [], files: [] };
  const roots = new Map(
    [...new Set(sealed.map(({ file }) => file))].map((file) => [file, locateControlFile(root, file)]),
  );
  for (const folder of policyFolders(settings)) {
    // Nobody chose the default folder for us, and many projects keep other things under that name.
    const isShared = folder === DEFAULT_SETTINGS.policies_dir;
    const isOurs = (file: string): boolean =>
      !isShared || sealed.some((rule) => rule.file === file) || looksLikePolicy(join(root, file));
    const fileById = new Map<string, string>();
    const own = listFolder(root, folder, isShared ? [] : found.problems).filter(isOurs);
    const borrowed = [...roots].flatMap(([file, from]) =>
      from !== root && posix.dirname(file) === folder ? file : [],
    );
    for (const file of [...new Set([...own, ...borrowed])].sort())
      addFile(found, roots.get(file) ?? root, file, fileById);
  }
  const excess = found.rules[LIMITS.policyRules];
  if (excess) found.problems.push(`${excess.file}: brings the rules to more than ${LIMITS.policyRules}; remove some`);
  return found;
}

export function requireValidPolicies({ problems }: Policies): void {
  if (problems.length > 0)
    throw new UserError("invalid_policy", "a policy is not valid", MEND_POLICY, capped(problems));
}

function listFolder(root: string, folder: string, problems: string[]): string[] {
  const path = join(root, folder);
  try {
    // Most workspaces have no such folder, and an exception costs more than a look.
    if (!statSync(path, { throwIfNoEntry: false })) return [];
    const names = readdirSync(path).filter(hasPolicyName).sort();
    return names.map((name) => posix.join(folder, name));
  } catch (error) {
    if (!codeOf(error)) throw error;
    problems.push(`${folder}: cannot be read (${messageOf(error)}); make it a folder that you may read`);
    return [];
  }
}

function addFile(found: Policies, root: string, file: string, fileById: Map<string, string>): void {
  found.files.push(file);
  try {
    const text = readControlFile(root, file, LIMITS.policyBytes);
    if (text === undefined) return;
    const { rules, warnings, aboutId } = parseOnce(text, file);
    for (const [index, { id }] of rules.entries()) {
      const first = fileById.get(id);
      if (first) found.problems.push(aboutId(index, `repeats "${id}", which ${first} has already; rename one`));
      else fileById.set(id, file);
    }
    found.rules.push(...rules);
    found.warnings.push(...warnings);
  } catch (error) {
    if (!(error instanceof InvalidDocument)) throw error;
    found.problems.push(...error.problems, ...error.warnings);
  }
}

const parsed = new Map<string, { text: string; policy: Policy }>();

/** Every verdict reads the policies, and patterns are slow to compile. */
function parseOnce(text: string, file: string): Policy {
  const recent = parsed.get(file);
  if (recent?.text === text) return recent.policy;
  const policy = parsePolicy(text, file);
  if (parsed.size > MAX_CACHED_FILES) parsed.clear();
  parsed.set(file, { text, policy });
  return policy;
}
