import { hasCode, toErrorData, UserError } from "../../shared/errors";
import { withoutSecrets } from "../../shared/key";
import { LIMITS } from "../../shared/limits";
import { isFields } from "../../shared/loose";
import type { Params, Result } from "../../shared/protocol/methods";
import type { Progress } from "../../shared/protocol/results";
import { RESTART_HINT } from "../../shared/protocol/socket";
import { HOOK_MARK } from "../../shared/text";
import type { Client } from "../client";
import { Connection } from "../connection";
import { loadCore } from "../core";

/** A suspended daemon must not hold up every tool for long. */
const PATIENCE_SEC = 3;
/** Error codes of a daemon that will slow every hook down until the person restarts it. */
const LASTING_TROUBLE = ["daemon_silent", "socket_unavailable", "bad_frame"];

/** For each method that a hook calls, a test that its result has the expected shape. */
const IS_RESULT = {
  "hooks.event": (result) =>
    Object.entries(result).every(([key, value]) =>
      key === "reaches"
        ? Array.isArray(value)
        : /^(refusal|question|context|warning)$/.test(key) && typeof value === "string",
    ),
  "agents.holders": ({ conflicts }) => Array.isArray(conflicts),
  gate: ({ outcome, report }) => typeof outcome === "string" && isFields(report),
  "supervisor.status": ({ version }) => typeof version === "string",
} satisfies Record<string, (result: Record<string, unknown>) => boolean>;

type HookMethod = keyof typeof IS_RESULT;

export interface Waits {
  /** The wait for an answer from a daemon that still shows signs of life. */
  daemonSec: number;
  /** The wait for the ledger's write lock. */
  lockMs: number;
  /** The time from the start of this process until it must have an answer. */
  totalSec: number;
}

/** Sends a hook's calls to the daemon. If that fails in any way, it answers them in this process, from the disk. */
export class HookClient {
  private trouble: UserError | undefined;
  private obstacle: UserError | undefined;
  /** The last one is left to the end of the process, because closing a socket makes Node set up stderr. */
  private connection: Connection | undefined;

  constructor(
    private readonly client: Client,
    private readonly waits: Waits,
    private readonly onProgress?: (progress: Progress) => void,
  ) {}

  /** Returns a warning for the person, if a fault that needs mending forced an answer from what is on disk. */
  get warning(): string | undefined {
    const cause = this.obstacle ?? (hasCode(this.trouble, ...LASTING_TROUBLE) ? this.trouble : undefined);
    if (!cause) return undefined;
    return `${HOOK_MARK} warning: this was decided from what is on disk, because ${cause.message}. ${cause.hint ?? RESTART_HINT}`;
  }

  async call<M extends HookMethod>(method: M, params: Params<M>): Promise<Result<M>> {
    const ticket = method === "hooks.event" ? `${process.pid}-${process.hrtime.bigint()}` : undefined;
    const isSent = this.trouble === undefined;
    const result = isSent ? await this.askDaemon(method, ticket ? { ...params, ticket } : params) : undefined;
    const unanswered = isSent && hasCode(this.trouble, "daemon_silent") ? ticket : undefined;
    return (
      result ?? raceDeadline(this.waits.totalSec - process.uptime(), this.answerInProcess(method, params, unanswered))
    );
  }

  /** Starts the daemon, unless one is there and does not answer. */
  async startDaemon(): Promise<void> {
    await this.askDaemon("supervisor.status", {});
    if (hasCode(this.trouble, ...LASTING_TROUBLE)) return;
    this.trouble = undefined;
    await raceDeadline(this.waits.daemonSec, this.client.start());
  }

  /** Has the repository's daemon serve this workspace too, if it has one. A failure only makes hooks slower. */
  async joinDaemon(): Promise<void> {
    const { joinDaemon } = await import("../lifecycle");
    await raceDeadline(this.waits.daemonSec, joinDaemon(this.client)).catch(() => {});
  }

  /** Sends the request to the daemon. Returns undefined if there is no daemon, or it gave no valid result. */
  private async askDaemon<M extends HookMethod>(method: M, params: Params<M>): Promise<Result<M> | undefined> {
    const { daemonSec } = this.waits;
    const options = {
      patienceSec: PATIENCE_SEC,
      laterPatienceSec: LIMITS.daemonSilenceSec,
      deadlineSec: daemonSec,
      busyWaitSec: Math.min(daemonSec, PATIENCE_SEC),
    };
    try {
      this.connection?.close();
      this.connection = await Connection.open(this.client.workspace, options);
      const result = await this.connection?.request(method, params, this.describeCaller(), {
        onProgress: this.onProgress,
      });
      if (!this.connection || (isFields(result) && IS_RESULT[method](result))) return result;
      throw new UserError("bad_frame", "the daemon's answer makes no sense");
    } catch (error) {
      this.trouble = UserError.from(toErrorData(error));
      this.connection?.close();
      return undefined;
    }
  }

  private async answerInProcess<M extends HookMethod>(
    method: M,
    params: Params<M>,
    unanswered?: string,
  ): Promise<Result<M>> {
    const { workspace, key: externalKey } = this.client;
    const options = {
      workspace,
      externalKey,
      caller: this.describeCaller(),
      lockWaitMs: this.waits.lockMs,
      unanswered,
      progress: this.onProgress,
    };
    const { result, obstacle } = await (await loadCore()).answerHook(method, params, options);
    this.obstacle ??= obstacle;
    return result as Result<M>;
  }

  private describeCaller(): Client["caller"] {
    return { ...this.client.caller, env: withoutSecrets(this.client.env) };
  }
}

/** Rejects once the time is up. A host goes on in silence when a hook runs out of time, so the hook gives up first. */
function raceDeadline<T>(seconds: number, work: Promise<T>): Promise<T> {
  if (!Number.isFinite(seconds)) return work;
  return new Promise((resolve, reject) => {
    const late = new UserError("interrupted", "the hook ran out of time", "See what is wrong: plan-auditor doctor");
    const timer = setTimeout(() => reject(late), Math.max(0, seconds * 1000));
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
