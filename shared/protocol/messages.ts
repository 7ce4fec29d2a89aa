import * as z from "zod";
import type { ErrorData } from "../errors";
import type { Overrides, Progress, SupervisorEvent } from "./results";

const callerSchema = z.object({
  /** The folder that relative paths start from. By default the workspace's root. */
  cwd: z.string().startsWith("/").optional(),
  /** The environment for checks. By default the daemon's. */
  env: z.record(z.string(), z.string()).optional(),
  /** Present when the caller is an agent, and absent for the operator. */
  agent: z.string().min(1).max(200).optional(),
  /** The CLI's arguments, by which a command that an agent's hook has announced is known as that agent's. */
  argv: z.array(z.string()).optional(),
  /** The id of the caller's external key, if it has one. */
  key_id: z.string().max(64).optional(),
  passphrase: z.string().max(1000).optional(),
  /** The client's build. A daemon of another build refuses the request. */
  version: z.string().max(200).optional(),
});
export type Caller = z.infer<typeof callerSchema> & {
  /** It holds the web app's token. The schema lacks this, so no frame can claim it. */
  isSignedIn?: boolean;
};

export const requestFrameSchema = z.object({
  type: z.string().max(200),
  data: z
    .object({
      id: z.union([z.number(), z.string().max(200)]).optional(),
      params: z.unknown().optional(),
      caller: callerSchema.optional(),
    })
    .nullish(),
});

export type RequestId = number | string | null;

export type ServerFrame =
  | { type: "reply"; data: { id: RequestId; ok: true; result: unknown } }
  | { type: "reply"; data: { id: RequestId; ok: false; error: ErrorData } }
  | { type: "progress"; data: { id: RequestId; progress: Progress } }
  | { type: "alive"; data: object }
  | { type: "event"; data: SupervisorEvent };

/** What a launcher tells a new daemon, as its one argument, and the answer that it gets. */
export interface LaunchOptions {
  root: string;
  overrides: Overrides;
}
export type LaunchReport = { ready: true } | { ready: false; error: ErrorData };
