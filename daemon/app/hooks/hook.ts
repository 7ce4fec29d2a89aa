import { relative, resolve } from "node:path";
import type { Host } from "../../../shared/choices";
import type { DenialNews } from "../../../shared/protocol/changes";
import type { HookAnswer, HookEvent } from "../../../shared/protocol/hooks";
import type { ParsedParams } from "../../../shared/protocol/methods";
import { capped, nameSome } from "../../../shared/text";
import { type Agent, createAgent, createTurn, type HookedAgent } from "../../state/agents/agent";
import { findTurnOwner, listDependants } from "../../state/agents/family";
import { checkWatchedFiles } from "../../state/agents/intrusions";
import { confirmSuspicions } from "../../state/agents/proofs";
import { type Registry, withRegistry } from "../../state/agents/registry";
import { takeOnPlan } from "../../state/agents/work";
import { type Call, getCallerFolder } from "../../state/context/call";
import type { Services } from "../../state/context/services";
import { updateJournal } from "../../state/journal/settle";
import { toAuthorship } from "../../state/journal/suspects";
import { isScanDue } from "../../state/journal/tools";
import { isWorkTouched } from "../../state/journal/uncommitted";
import { readLaunchTask } from "../../workflow/review/owner";
import { addNews } from "./news";
import { toShortLine } from "./short-line";
import { assertNotWithdrawn } from "./tickets";

/** One event from a host. */
export interface Hook {
  call: Call;
  services: Services;
  host: Host;
  /** Undefined if the host named no conversation. Such an event is checked, and leaves no trace. */
  agent: string | undefined;
  parent: string | undefined;
  /** The plan that whoever launched the agent gave it. */
  plan: string | undefined;
  cwd: string;
  canTell: boolean;
  /** The event is the beginning of a tool, which shows the agent in mid-turn. */
  beginsTool: boolean;
  transcript?: string | undefined;
  /** The tool that is about to be used, for the record of a denial. */
  tool?: Pick<DenialNews, "tool" | "subject"> | undefined;
  /** Names a request that came through the socket. */
  ticket?: string | undefined;
  /** How long a stop has already waited for other workspaces. */
  spentMs?: number | undefined;
  /** The other workspaces that judge this command too. It is set once the command has been read. */
  reaches?: string[] | undefined;
}

export function toHook(call: Call, params: ParsedParams<"hooks.event">): Hook {
  const { host, agent, parent, plan, can_tell: canTell, ticket } = params;
  const cwd = getCallerFolder(call);
  const transcript = params.transcript && resolve(cwd, params.transcript);
  const { event } = params;
  const beginsTool = "phase" in event ? event.phase === "before" : ["read", "mcp", "plan"].includes(event.kind);
  const tool = beginsTool ? describeTool(event, call.services.workspace.root, cwd) : undefined;
  return {
    call,
    services: call.services,
    host,
    agent,
    parent,
    plan,
    cwd,
    canTell,
    beginsTool,
    transcript,
    tool,
    ticket,
    spentMs: event.kind === "stop" ? (event.spentSec ?? 0) * 1000 : undefined,
  };
}

function describeTool(event: HookEvent, root: string, cwd: string): Hook["tool"] {
  if (event.kind === "shell") return { tool: "command", subject: event.command };
  if (event.kind !== "edit" && event.kind !== "read") return undefined;
  return {
    tool: event.kind,
    subject: nameSome(
      capped(event.paths).map((path) => relative(root, resolve(cwd, path))),
      event.paths.length,
    ),
  };
}

/** Registers or renews the hook's agent, runs `work` on it under the write lock, and adds its news to the answer. */
export async function withSession(
  hook: Hook,
  work: (registry: Registry, agent: HookedAgent) => HookAnswer | undefined,
): Promise<HookAnswer> {
  const { services, agent: id, canTell } = hook;
  if (id === undefined) return {};
  if (canTell) await confirmSuspicions(services, id);
  let scanAtMs: number | undefined;
  const answered = await withRegistry(services, (registry) => {
    if (hook.ticket !== undefined) assertNotWithdrawn(services.workspace, hook.ticket);
    const agent = enrolAgent(registry, hook, id);
    const answer = work(registry, agent) ?? {};
    if (answer.refusal !== undefined && answer.question === undefined)
      recordDenial(hook, registry, agent, answer.refusal);
    const mayTell = canTell && answer.refusal === undefined;
    // Only a scan shows whether what was done to the agent's files destroyed its work.
    const isTouched = (): boolean => mayTell && isWorkTouched(registry, toAuthorship(registry, agent).agent);
    if (isScanDue(registry, agent) || isTouched()) scanAtMs = registry.now.wallMs;
    const told = mayTell && scanAtMs === undefined ? addNews(registry, agent, answer) : answer;
    registry.roster.save(agent);
    return told;
  });
  if (scanAtMs === undefined) return answered;
  await updateJournal(services, { agent: id, atMs: scanAtMs });
  if (!canTell || answered.refusal !== undefined) return answered;
  return withRegistry(services, (registry) => addNews(registry, registry.require(id), answered));
}

export function findCaller({ roster }: Registry, { agent }: Hook): HookedAgent | undefined {
  return agent === undefined ? undefined : (roster.agents.get(agent) as HookedAgent | undefined);
}

/** Records that a tool was refused, for `activity`. */
export function recordDenial({ tool }: Hook, registry: Registry, agent: Agent, refusal: string): void {
  if (!tool) return;
  const news: DenialNews = {
    ...toAuthorship(registry, agent),
    tool: tool.tool,
    subject: toShortLine(tool.subject, 300),
    reason: toShortLine(refusal, 300),
  };
  registry.record("denied", `agent:${agent.id}`, news);
}

/** Registers or renews the hook's agent. */
export function enrolAgent(registry: Registry, hook: Hook, id: string): HookedAgent {
  // A parent says nothing while it waits for its subagent.
  const parent =
    hook.parent === undefined ? undefined : registerOrRenewAgent(registry, hook.host, hook.parent, undefined);
  const agent = registerOrRenewAgent(registry, hook.host, id, hook.parent);
  if (hook.plan !== undefined) takeOnPlan(registry, agent, hook.plan);
  agent.session.transcript = hook.transcript ?? agent.session.transcript;
  const owner = findTurnOwner(registry.roster, agent);
  if (hook.beginsTool && !owner.session.turn.isOpen) {
    owner.session.turn.isOpen = true;
    if (owner !== agent) {
      // The parent is between turns, or has yet to be heard from in this workspace.
      Object.assign(owner.session.turn, { isWaiting: true, hasWaited: true, isUnprompted: true });
      registry.roster.save(owner);
    }
  }
  const head = parent ?? agent;
  head.task_id = readLaunchTask(hook.call).task ?? head.task_id;
  for (const member of [head, ...listDependants(registry.roster, head)]) {
    if (!registry.isLive(member)) continue;
    if (member.aliasOf !== undefined) registry.roster.markSeen(member, registry.now);
    checkWatchedFiles(registry, member);
  }
  return agent;
}

function registerOrRenewAgent(registry: Registry, host: Host, id: string, parent: string | undefined): HookedAgent {
  const { roster, now, writer } = registry;
  const known = roster.agents.get(id);
  if (known?.session && (registry.isLive(known) || known.state !== "dead")) return registry.renew(id) as HookedAgent;
  // A launcher may have registered it, with its plan and its claims, before the host started.
  const agent = known && registry.isLive(known) ? known : createAgent(id, now);
  const session = {
    host,
    actions: [],
    quietSinceMs: now.wallMs,
    turn: createTurn(writer.state.end.count, now.wallMs),
  };
  const hooked = Object.assign(agent, { session, parent, aliasOf: undefined, seen: now });
  roster.save(hooked);
  registry.record("registered", `agent:${id}`, { agent: id, host, parent });
  return hooked;
}
