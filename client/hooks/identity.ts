import { appendFileSync } from "node:fs";
import type { Host } from "../../shared/choices";
import type { Environment } from "../../shared/location/home";
import { shortHash } from "../../shared/location/identity";
import { quoteCommand } from "../../shared/text";
import type { Reading } from "./adapter";

const FITS_IN_AN_ID = /^[\w-]{1,48}$/;

export interface Identity {
  /** Undefined if the host named no conversation: an empty id must not match another's. */
  agent: string | undefined;
  parent: string | undefined;
}

export function identify(host: Host, { session, subagent }: Reading, env: Environment): Identity {
  // A run's actor is checked like any agent, and its run does the rest: it claims nothing, and is judged there.
  if (env.PLAN_AUDITOR_ROLE) return { agent: undefined, parent: undefined };
  // A host that an agent starts from its shell inherits that agent's name, and is not that agent.
  const given = env.PLAN_AUDITOR_AGENT === env.PLAN_AUDITOR_SHELL_OF ? undefined : env.PLAN_AUDITOR_AGENT;
  const main = given || (session === "" ? undefined : `${host}-${asIdPart(session)}`);
  if (main === undefined || subagent === undefined) return { agent: main, parent: undefined };
  return { agent: `${main.slice(0, 79)}.${asIdPart(subagent)}`, parent: main };
}

/** Claude Code runs the lines of this file before each shell command, so that scripts too call us as the agent. */
export function nameTheShell(agent: string, { CLAUDE_ENV_FILE }: Environment): void {
  const id = quoteCommand([agent]);
  if (CLAUDE_ENV_FILE)
    appendFileSync(CLAUDE_ENV_FILE, `\nexport PLAN_AUDITOR_AGENT=${id} PLAN_AUDITOR_SHELL_OF=${id}\n`);
}

function asIdPart(id: string): string {
  return FITS_IN_AN_ID.test(id) ? id : shortHash(id.slice(0, 10_000));
}
