// Notes whether the person has sealed a plan here, which is what lets their user-level hooks act in a repository.
import { hasOperatorsSeal } from "../../../shared/location/earlier-seals";
import { BY_AGENT, BY_PERSON, Marks } from "../../../shared/location/marks";
import { stateHomeOf } from "../../../shared/location/workspace";
import type { Caller } from "../../../shared/protocol/messages";
import type { Call } from "../../state/context/call";

/** What the hosts set in their agents' shells. */
const AGENT_SHELL_SIGNS = [
  "CLAUDE_CODE_CHILD_SESSION",
  "CODEX_THREAD_ID",
  "GEMINI_CLI",
  "CURSOR_AGENT",
  "COPILOT_AGENT_SESSION_ID",
  "OPENCODE",
];

/** Runs `seal`, and marks who did. `isSealed` reads from its result whether the plan now stands sealed. */
export async function withSealMarked<Result>(
  { services: { workspace }, caller }: Call,
  seal: () => Promise<Result>,
  isSealed: (result: Result) => boolean = () => true,
): Promise<Result> {
  const home = stateHomeOf(workspace);
  const marks = new Marks(workspace.root, home);
  const byPerson = isPerson(caller);
  // Beforehand, since the ledger will name an agent that has no hooks as the operator.
  if (!byPerson && marks.read("sealed") === undefined)
    marks.set("sealed", hasOperatorsSeal(workspace.root, home) ? BY_PERSON : BY_AGENT);
  const result = await seal();
  if (byPerson && isSealed(result)) {
    marks.set("sealed", BY_PERSON);
    marks.set("uninstalled", undefined);
  }
  return result;
}

/** Where no hook acts yet, nothing names an agent, and only its shell gives it away. */
export function isPerson({ agent, env = {} }: Pick<Caller, "agent" | "env">): boolean {
  // Claude Code's editor extensions set CLAUDECODE in the person's own terminals too, along with their port.
  const isInClaude = Boolean(env.CLAUDECODE) && !env.CLAUDE_CODE_SSE_PORT;
  return agent === undefined && !isInClaude && !AGENT_SHELL_SIGNS.some((name) => env[name]);
}
