// Puts one event to one workspace.
import { resolve } from "node:path";
import type { Host } from "../../shared/choices";
import { messageOf } from "../../shared/errors";
import { LIMITS } from "../../shared/limits";
import type { HookAnswer, HookEvent } from "../../shared/protocol/hooks";
import { HOOK_MARK } from "../../shared/text";
import { Client } from "../client";
import { leaveSignpost } from "../signposts";
import type { Reading } from "./adapter";
import { HookClient } from "./hook-client";
import { possiblePath } from "./hosts/payload";
import { identify, nameTheShell } from "./identity";
import { waitsFor } from "./timeouts";
import { actOnce } from "./twins/act-once";

interface Occasion {
  /** The conversation has just come here from another workspace. */
  isNewHere?: boolean;
  /** Another workspace has had this event first, and has used up some of the hook's time. */
  isFollowing?: boolean;
}

export function askWorkspace(root: string, host: Host, reading: Reading, occasion: Occasion = {}): Promise<HookAnswer> {
  return actOnce(root, host, reading, () => sendEvent(root, host, reading, occasion));
}

async function sendEvent(
  root: string,
  host: Host,
  reading: Reading,
  { isNewHere, isFollowing }: Occasion,
): Promise<HookAnswer> {
  const { env } = process;
  const { agent, parent } = identify(host, reading, env);
  const { event, canTell, transcript } = reading;
  const cwd = resolve(root, possiblePath(reading.cwd) ?? ".");
  // With no name it is still an agent, and never the operator.
  const client = new Client({ dir: root, cwd, agent: agent ?? host });
  const hookClient = new HookClient(client, waitsFor(event));
  try {
    if (event.kind === "start" || event.kind === "prompt") leaveSignpost(root, env, "hooks");
    const launch = event.kind === "start" ? await launchDaemon(hookClient) : {};
    if (isNewHere && event.kind !== "start") await hookClient.joinDaemon();
    if (event.kind === "start" && host === "claude" && agent && !parent) nameTheShell(agent, env);
    const plan = env.PLAN_AUDITOR_PLAN_NAME || undefined;
    const sent = isFollowing && event.kind === "stop" ? { ...event, spentSec: process.uptime() } : fitted(event);
    const params = { host, agent, parent, plan, transcript, can_tell: canTell, event: sent };
    const answer = await hookClient.call("hooks.event", params);
    return { ...mergeAnswers(mergeAnswers(launch, answer), { warning: hookClient.warning }), reaches: answer.reaches };
  } finally {
    await client.close();
  }
}

export function mergeAnswers(first: HookAnswer, second: HookAnswer): HookAnswer {
  const both = (key: "refusal" | "question" | "context" | "warning"): string | undefined =>
    [first[key], second[key]].filter(Boolean).join("\n") || undefined;
  const isDenied = [first, second].some(({ refusal, question }) => refusal !== undefined && question === undefined);
  const question = isDenied ? undefined : both("question");
  return { refusal: both("refusal"), question, context: both("context"), warning: both("warning") };
}

function launchDaemon(client: HookClient): Promise<HookAnswer> {
  return client.startDaemon().then(
    () => ({}),
    (error) => ({ warning: `${HOOK_MARK} the daemon did not start, so hooks are slower: ${messageOf(error)}` }),
  );
}

/** A command or a plan that is too long to be read need not travel whole. */
function fitted(event: HookEvent): HookEvent {
  if (event.kind === "plan") return { ...event, markdown: event.markdown?.slice(0, LIMITS.documentBytes + 1) };
  return event.kind === "shell" ? { ...event, command: event.command.slice(0, LIMITS.shellCommandBytes + 1) } : event;
}
