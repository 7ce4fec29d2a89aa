// Copilot names at most a subagent's direct parent, which may be a subagent too. So its conversation is noted as it starts.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Environment, stateHome } from "../../../shared/location/home";
import { shortHash } from "../../../shared/location/identity";
import { unlessUnusable } from "../../unusable";
import type { Reading } from "../adapter";

/** Returns the reading with the conversation's own id, if what it has for one is a subagent's. */
export function recallParent(reading: Reading, env: Environment): Reading {
  const { session, subagent, event } = reading;
  // The folder exists once a hook has acted, and its old notes are removed.
  const toNote = (id: string): string => join(stateHome(env), "sessions", `${shortHash(id.slice(0, 1000))}.parent`);
  const conversation = unlessUnusable(() => readFileSync(toNote(session), "utf8"));
  if (event.kind === "start" && subagent !== undefined && subagent !== session)
    unlessUnusable(() => writeFileSync(toNote(subagent), conversation || session));
  return conversation ? { ...reading, session: conversation, subagent: subagent ?? session } : reading;
}
