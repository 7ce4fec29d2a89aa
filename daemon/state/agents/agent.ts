// A row of the agents table. It is stored as JSON, so a field added after a release must be optional.

import type { Host } from "../../../shared/choices";
import type { ProcessId } from "../../../shared/processes";
import { createDamageError, parseJsonColumn } from "../../storage/ledger/damage";
import type { ContentRef } from "../../storage/workspace/content-ref";
import type { Inputs } from "../../storage/workspace/inputs";
import type { Moment } from "../context/clock";

export interface Agent {
  id: string;
  state: "active" | "stale" | "dead" | "released";
  task_id: string;
  plan_id: string;
  process: ProcessId | null;
  action: string;
  seen: Moment;
  progressMs: number;
  /** Claims that were taken from it, of which it has not been told. */
  lost: string[];
  /** Other news of which it has not been told. */
  notices: string[];
  /** The news of its destroyed work, each with the time of the loss. It does not stop until it has had that. */
  losses?: { atMs: number; news: string }[] | undefined;
  /** The first loss that it has caused, and has not been told of. */
  harmId?: number | undefined;
  /** The plans that it was given, sealed or had approved, by name or id. */
  plans: string[];
  proofs: TrustedProof[];
  /** Files that it holds, each with its stamp when last looked at. */
  stamps: [path: string, stamp: string][];
  intrusions: Intrusion[];
  /** The agent whose subagent this is. */
  parent?: string | undefined;
  /** The agent that registered or claimed under this name, beside its own. */
  aliasOf?: string | undefined;
  /** When it began to hold files, if it has no hooks. That is its turn's number in the journal. */
  holdingSinceMs?: number | undefined;
  /** Present if a host's hooks report on it. */
  session?: Session | undefined;
}

export type HookedAgent = Agent & { session: Session };

/** A proof that the agent relies on. */
export interface TrustedProof {
  plan: string;
  inputs: Inputs;
  /** Another agent that may have made it stale, and whether by an edit or only by running a command. */
  suspect?: { agent: string; hasEdited: boolean } | undefined;
}

/** A held file that changed without its owner. */
export interface Intrusion {
  path: string;
  /** Null when no agent's command named the file. */
  by: string | null;
  atMs: number;
}

export interface Session {
  host: Host;
  actions: Action[];
  /** Its last command that was denied, in case its host runs that all the same. */
  denied?: Action | undefined;
  /** The tools that the person was asked about in this turn. Only a yes is reported, by the tool's end. */
  asked?: Action[] | undefined;
  /** When it last claimed files or ended a command that may have written some. */
  quietSinceMs: number;
  /** Its family's tools that have ended, and whose changes the journal has yet to scan for. */
  unscanned?: EndedTool[] | undefined;
  turn: Turn;
  /** The work of earlier turns that ended before it was judged. */
  unjudged?: UnjudgedWork | undefined;
  /** The background tasks that have already excused it from an audit. */
  awaited?: string[] | undefined;
  /** The tasks that its host has in the background. A subagent among them outlives the turn. */
  tasks?: string[] | undefined;
  /** For a subagent that began in the background, its name among those. */
  task?: string | undefined;
  /** The file in which its host's plan mode keeps the plan, relative to the workspace. */
  planFile?: string | undefined;
  /** What it has been sent back for once, and the news of its tests that the person has had. */
  told?: string[] | undefined;
  /** The ledger's length when its stop was last decided. */
  judgedSeq?: number | undefined;
  /** When the newest hook began that would wake it for the full audit. */
  waker?: number | undefined;
  /** The file in which its host keeps the conversation. */
  transcript?: string | undefined;
  /** The last of its changes that was compared with the other worktrees, and the conflicts that it was told of. */
  compared?: { journalId: number; told: ToldConflict[]; hasFailed?: boolean } | undefined;
}

/** Files that conflict with another worktree. Paths are byte strings from the top of the repository. */
export interface ToldConflict {
  top: string;
  files: string[];
  /** Changes when one of the files does, or HEAD, on either side. */
  stamp: string;
}

/** A use of a tool that has begun and not ended. Paths are workspace-relative. */
export interface Action {
  kind: "edit" | "shell" | "mcp";
  key: string;
  startedMs: number;
  mayWrite: boolean;
  writes: string[];
  /** The other files that it names, and may write. */
  names: string[];
  /** The calls that it will make to us. A null stands for any further words. */
  calls: (string | null)[][];
  /** For an edit, what each of `writes` held when the journal last saw it. Null is no file. */
  contents?: (ContentRef | null)[] | undefined;
  /** The journal scanned the files as it began. */
  isScanned?: boolean;
  /** Files that the journal does not cover were saved before it. */
  hasSaved?: boolean;
  /** It goes on after its tool has returned. */
  isBackground?: boolean;
  /** The host's name for it, if the host will report its end. */
  task?: string | undefined;
  /** It leaves a process running, with `&`. */
  detaches?: boolean;
  /** It looks like a server or a watcher, which never ends by itself. */
  isServer?: boolean;
  /** When its agent first stopped while it ran. */
  leftAtMs?: number;
}

export interface EndedTool extends Pick<Action, "writes" | "names"> {
  cause: "edit" | "shell";
  turn: number;
  fromMs: number;
  toMs: number;
  isScanned: boolean;
  writesOnlyFromMs?: number | undefined;
}

export interface UnjudgedWork {
  /** The numbers of the turns that changed files. */
  turns: number[];
  owed: string[];
  /** Background work was part of it, so the agent answers for it even if it changes nothing more. */
  isDue?: boolean | undefined;
}

/** An agent's work, with its subagents', since the person last spoke. What it changed is in the journal. */
export interface Turn {
  /** Names it in the journal. Each of an agent's turns has a higher one than the last. */
  number: number;
  /** A prompt or a tool has begun it. */
  isOpen: boolean;
  /** The journal's last id when its stop was last blocked. */
  blockedAtId: number;
  /** The plans for which its last stop was blocked. */
  owed: string[];
  /** When its first command that may write began. */
  firstCommandMs?: number | undefined;
  /** The host's name for it, if it has one. */
  id?: string | undefined;
  /** The ledger's length when the turn began. */
  startSeq: number;
  /** How often its stop was blocked since it last made progress. `fingerprint` is of the files at the latest block. */
  blocks: number;
  fingerprint: string;
  /** How often it was kept from stopping, in all. */
  refusals: number;
  /** The agent has stopped, and its background work goes on. */
  isWaiting: boolean;
  /** That has been so at some time. */
  hasWaited?: boolean;
  /** A subagent began it, after the agent's last turn had ended, and no message has come since. */
  isUnprompted?: boolean;
}

export function createAgent(id: string, now: Moment): Agent {
  return {
    id,
    state: "active",
    task_id: "default",
    plan_id: "default",
    process: null,
    action: "",
    seen: now,
    progressMs: now.wallMs,
    lost: [],
    notices: [],
    plans: [],
    proofs: [],
    stamps: [],
    intrusions: [],
  };
}

const REQUIRED_FIELDS = Object.keys(createAgent("", { wallMs: 0, awakeMs: 0, boot: "" }));

export function parseAgent(details: string): Agent {
  const agent = parseJsonColumn<Agent>(details);
  const missing = REQUIRED_FIELDS.find((field) => !(field in agent));
  if (missing) throw createDamageError(`the database is damaged: an agent's row has no ${missing}`);
  const { session } = agent;
  // Release 0.1.0 stored turns without the journal's fields.
  if (session) session.turn = { ...createTurn(0, 0), ...session.turn };
  if (session?.unjudged) session.unjudged.turns ??= [];
  return agent;
}

export function createTurn(startSeq: number, number: number): Turn {
  const unblocked = { blockedAtId: 0, owed: [], blocks: 0, fingerprint: "", refusals: 0 };
  return { number, startSeq, isOpen: false, isWaiting: false, ...unblocked };
}
