import type { Environment } from "../../shared/location/home";
import type { HookAnswer, HookEvent } from "../../shared/protocol/hooks";

/** One call of a hook. Nothing in the payload can be relied on to be present, or of the right type. */
export interface HookInput {
  /** Empty if stdin held no JSON object. */
  payload: Record<string, unknown>;
  /** The argument after the host, for hosts whose payloads do not name their event. */
  eventName: string | undefined;
  env: Environment;
}

export interface Reading {
  event: HookEvent;
  /** The conversation's id, which for a subagent is its parent's. Empty if the payload has none. */
  session: string;
  subagent?: string | undefined;
  /** The folder that the event's relative paths and commands start from. */
  cwd?: string | undefined;
  /** The folder that the host was opened in, where it says. */
  projectDir?: string | undefined;
  /** The other folders that it has open in the same window. */
  otherDirs?: string[] | undefined;
  /** The file in which the host keeps the conversation, where it says. */
  transcript?: string | undefined;
  /** The host's id or time for this occurrence of the event. Every installed copy of the hook gets the same. */
  mark?: string | undefined;
  /** Whether an answer to this event can carry `context`. If not, news waits for an event that can. */
  canTell: boolean;
}

/** Translates between one host and the host-neutral core. It holds no rule. */
export interface Adapter {
  /** Undefined for a payload that is none of our business. Throws only for an edit whose files it cannot tell. */
  read(input: HookInput): Reading | undefined;
  /** Adds what the host said only in earlier payloads. It keeps notes in the state folder for that. */
  recall?(reading: Reading, input: HookInput): Reading;
  /** The JSON to print, if any. It is also called, with at most a warning, when nothing could be read. */
  answer(answer: HookAnswer, input: HookInput): object | undefined;
}
