import { UserError } from "../../../shared/errors";
import { LIMITS } from "../../../shared/limits";
import type { ActorSettings } from "../../../shared/schemas/actor";
import { actorNameSchema } from "../../../shared/schemas/common";
import { nameSome, oneLine } from "../../../shared/text";
import { SETTINGS_FILE } from "../../rules/contract/settings";
import type { Services } from "../../state/context/services";
import type { Actor } from "./assignment";
import { cliActor } from "./clis/cli-actor";
import { AGENT_CLIS } from "./clis/hosts";
import { commandActor } from "./command";
import type { Definition } from "./definition";
import { findEndpoint } from "./models/endpoint";

export interface FoundActor {
  work: Actor;
  timeoutMs: number;
  key?: string | undefined;
}

/** Returns the actor that has this name. Throws `no_actor` if it could not be started. */
export function findActor(services: Services, name: string, env: Record<string, string>): FoundActor {
  const problem = actorNameSchema.safeParse(name).error?.issues[0]?.message;
  if (problem) throw new UserError("no_actor", `${JSON.stringify(oneLine(name, 80))} is no actor: a name ${problem}`);
  const { actors } = services.readSettings();
  const { root } = services.workspace;
  const settings: ActorSettings = actors[name] ?? {};
  const timeoutMs = (settings.timeout_sec ?? LIMITS.actorSecondsDefault) * 1000;

  const [namespace = "", ...rest] = name.split("/");
  const definition: Definition = { name, namespace, model: settings.model ?? rest.join("/"), settings, root, env };

  if (settings.argv) return { work: commandActor(definition), timeoutMs };
  const endpoint = findEndpoint(definition);
  if (endpoint) {
    const work: Actor = async (assignment) =>
      (await import("./models/converse")).converse(endpoint, settings, assignment);
    return { work, timeoutMs, key: endpoint.key };
  }
  const cli = AGENT_CLIS.get(namespace);
  if (cli) return { work: cliActor(cli, definition), timeoutMs };

  const others = Object.keys(actors).filter((other) => other !== name);
  throw new UserError(
    "no_actor",
    `actor ${name} is not defined${others.length > 0 ? `; ${SETTINGS_FILE} has ${nameSome(others)}` : ""}`,
    `Define it in ${SETTINGS_FILE}, as "actors": {"${name}": {"argv": ["node", "worker.js"]}} or with a "base_url". ` +
      "These need no definition: openai/MODEL, anthropic/MODEL, ollama/MODEL, claude/default, codex/default, gemini/default, opencode/default.",
  );
}
