import type { TokenUse } from "../../../shared/protocol/runs";

/** One question or task for an actor. */
export interface ActorRequest {
  /** As `namespace/name`. */
  actor: string;
  /** Such as "execution". It is on record, and a command gets it as PLAN_AUDITOR_ROLE. */
  role: string;
  prompt: string;
  /** Its working folder, beyond which its file tools do not reach. Undefined gives it an empty one, and no tools. */
  folder: string | undefined;
  /** The project of which the folder is a copy, if not the workspace. */
  origin?: string;
  mayWrite: boolean;
  /** The commands of its sealed checks, which it may run without asking. */
  checks?: string[][];
  /** The plan that it works for. A command gets it as PLAN_AUDITOR_PLAN_ID. */
  plan: string | null;
  /** In place of the caller's environment. */
  env?: Record<string, string>;
  /** Hears the cost of each call, also of one that then fails. */
  onUse?: (use: TokenUse) => void;
}

export interface ActorReply {
  text: string;
  use: TokenUse;
}
