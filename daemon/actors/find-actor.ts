import { UserError } from "../../shared/errors";
import { LIMITS } from "../../shared/limits";
import type { ActorSettings } from "../../shared/schemas/actor";
import { nameSome } from "../../shared/text";
import { SETTINGS_FILE } from "../contract/settings";
import type { Services } from "../services";
import type { Actor } from "./assignment";
import { commandActor } from "./command";

export interface FoundActor {
  work: Actor;
  timeoutMs: number;
  keyVariable?: string | undefined;
}

/** What a name stands for. Throws `no_actor` if it could not be started. */
export function findActor(services: Services, name: string, env: Record<string, string>): FoundActor {
  const { actors } = services.settings();
  const { root } = services.workspace;
  const settings: ActorSettings = (Object.hasOwn(actors, name) && actors[name]) || {};
  const timeoutMs = (settings.timeout_sec ?? LIMITS.actorSecondsDefault) * 1000;

  if (settings.argv) {
    return { work: commandActor(name, [...settings.argv, ...(settings.args ?? [])], root, env), timeoutMs };
  }
  const others = Object.keys(actors).filter((other) => other !== name);
  throw new UserError(
    "no_actor",
    `actor ${name} is not defined${others.length > 0 ? `; ${SETTINGS_FILE} has ${nameSome(others)}` : ""}`,
    `Define it in ${SETTINGS_FILE}, as "actors": {"${name}": {"argv": ["node", "worker.js"]}} or with a "base_url". ` +
      "These need no definition: openai/MODEL, anthropic/MODEL, ollama/MODEL, claude/default, codex/default, gemini/default, opencode/default.",
  );
}
