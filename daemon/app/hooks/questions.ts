// A denial that is put to the person instead. Until the tool's end shows that they said yes, it holds no file and counts
// as not begun.
import type { Host } from "../../../shared/choices";
import type { HookEventOf } from "../../../shared/protocol/hooks";
import type { Action, HookedAgent } from "../../state/agents/agent";
import type { Registry } from "../../state/agents/registry";
import { forgetSavedFiles } from "../../state/journal/saved-files";
import { DryLedger } from "../../storage/ledger/dry-ledger";
import type { Hook } from "./hook";

/** Cursor may run the tool unasked, and `gemini -p` hangs on a question. Codex and OpenCode have no such answer. */
const ASKING_HOSTS: Host[] = ["claude", "copilot"];
const MAX_QUESTIONS = 8;

/** Without an agent or a ledger to write to, what a yes overwrites could not be recorded. */
export function mayAsk({ services, host, agent }: Hook): boolean {
  const canRecord = agent !== undefined && !(services.ledger instanceof DryLedger);
  return canRecord && ASKING_HOSTS.includes(host) && services.readSettingsOrDefaults().on_conflict === "ask";
}

export function toQuestion(harm: string): string {
  return `${harm} Allow it? That work is saved first, and plan-auditor changes list shows how to get it back.`;
}

export function awaitAnswer(registry: Registry, agent: HookedAgent, action: Action): void {
  const { session } = agent;
  const asked = [...(session.asked ?? []), action];
  for (const dropped of asked.slice(0, -MAX_QUESTIONS)) forgetSavedFiles(registry, agent, dropped);
  session.asked = asked.slice(-MAX_QUESTIONS);
  registry.roster.save(agent);
}

/** Ends the question about a tool, at any news of that tool. Returns its action if it may have run. */
export function takeAnswer(
  registry: Registry,
  agent: HookedAgent,
  key: string,
  phase: HookEventOf<"edit">["phase"],
): Action | undefined {
  const { session } = agent;
  const action = session.asked?.find((asked) => asked.key === key);
  if (!action) return undefined;
  session.asked = session.asked?.filter((asked) => asked !== action);
  if (phase !== "before") return action;
  forgetSavedFiles(registry, agent, action);
  return undefined;
}
