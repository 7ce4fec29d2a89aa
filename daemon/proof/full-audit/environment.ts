// The full audit runs with the variables of the stop that it follows. They are kept for a restart, but for the secrets.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Workspace } from "../../../shared/location/workspace";
import { findSecrets, secretsIn } from "../../base/process/redact";
import { offerCache, readJsonCache } from "../../base/support/files";

export type Variables = Record<string, string>;

interface KeptEnvironment {
  variables: Variables;
  /** The names of the secrets. */
  withheld: string[];
}

export function keepEnvironment(workspace: Workspace, env: Variables): void {
  const secrets = secretsIn(env);
  const withheld = Object.keys(env).filter((name) => findSecrets(`${name}=${env[name]}`, secrets, "text").length > 0);
  const variables = Object.fromEntries(Object.entries(env).filter(([name]) => !withheld.includes(name)));
  offerCache(toPath(workspace), JSON.stringify({ variables, withheld } satisfies KeptEnvironment));
}

/** Returns the stop's variables with the secrets of `own`. It is not whole if `own` lacks one that the stop had. */
export function recallEnvironment(workspace: Workspace, own: Variables): { env: Variables; isWhole: boolean } {
  const kept = readJsonCache<KeptEnvironment>(toPath(workspace));
  if (!kept) return { env: own, isWhole: true };
  const secrets = Object.entries(own).filter(([name]) => kept.withheld.includes(name));
  return {
    env: { ...kept.variables, ...Object.fromEntries(secrets) },
    isWhole: secrets.length === kept.withheld.length,
  };
}

export function forgetEnvironment(workspace: Workspace): void {
  rmSync(toPath(workspace), { force: true });
}

function toPath({ stateDir }: Workspace): string {
  return join(stateDir, "full-audit-environment.json");
}
