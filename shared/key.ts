import { readFileSync, realpathSync } from "node:fs";
import { messageOf, UserError } from "./errors";
import { type Environment, expandHome } from "./location/home";
import { isInside } from "./location/root";

const MIN_KEY_BYTES = 32;
const MAKE_A_KEY = "Make one with: openssl rand -hex 32";

/** Variables that must never reach a check, a log or the socket. */
const SECRET_VARIABLES = ["PLAN_AUDITOR_HMAC_KEY", "PLAN_AUDITOR_HMAC_KEY_FILE", "PLAN_AUDITOR_PASSPHRASE"];

export interface Key {
  id: string;
  source: "generated" | "env" | "file";
  bytes: Buffer;
}

/** The key that the environment configures, if it configures one. */
export function externalKey(env: Environment, root: string): Key | undefined {
  const { PLAN_AUDITOR_HMAC_KEY: text, PLAN_AUDITOR_HMAC_KEY_FILE: file } = env;
  if (text && file) {
    throw new UserError(
      "key_invalid",
      "both PLAN_AUDITOR_HMAC_KEY and PLAN_AUDITOR_HMAC_KEY_FILE are set",
      "Unset one.",
    );
  }
  if (text) return toKey(Buffer.from(text), "env", "PLAN_AUDITOR_HMAC_KEY");
  return file ? readKeyFile(expandHome(file, env), root, "file") : undefined;
}

export function readKeyFile(path: string, root: string, source: Key["source"]): Key {
  let real: string;
  let content: string;
  try {
    real = realpathSync(path);
    content = readFileSync(real, "latin1");
  } catch (error) {
    throw new UserError(
      "key_invalid",
      `cannot read the key file: ${messageOf(error)}`,
      "Check its path and permissions.",
    );
  }
  if (isInside(root, real)) {
    throw new UserError(
      "key_invalid",
      `the key file ${real} is inside the workspace`,
      "Move it out of the agents' reach.",
    );
  }
  return toKey(Buffer.from(content.replace(/^[\t-\r ]+|[\t-\r ]+$/g, ""), "latin1"), source, `the key in ${real}`);
}

function toKey(bytes: Buffer, source: Key["source"], label: string): Key {
  if (bytes.length < MIN_KEY_BYTES) {
    throw new UserError("key_invalid", `${label} has ${bytes.length} bytes, and needs ${MIN_KEY_BYTES}`, MAKE_A_KEY);
  }
  // Loaded here because most commands have no external key, and node:crypto is slow to load.
  const id = process.getBuiltinModule("node:crypto").hash("sha256", bytes).slice(0, 16);
  return { id, source, bytes };
}

/** The environment without our secrets, under their own names or any other. */
export function withoutSecrets(env: Environment): Record<string, string> {
  const safe: Record<string, string> = {};
  for (const [name, value] of Object.entries(env)) {
    if (value === undefined || SECRET_VARIABLES.includes(name)) continue;
    if (!env.PLAN_AUDITOR_HMAC_KEY || !value.includes(env.PLAN_AUDITOR_HMAC_KEY)) safe[name] = value;
  }
  return safe;
}
