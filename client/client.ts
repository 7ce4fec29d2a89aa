import { hasCode, UserError } from "../shared/errors";
import { BUILD } from "../shared/installation";
import { externalKey, type Key, withoutSecrets } from "../shared/key";
import type { Environment } from "../shared/location/home";
import { findRoot } from "../shared/location/root";
import { locateWorkspace, type Workspace } from "../shared/location/workspace";
import type { Caller } from "../shared/protocol/messages";
import type { MethodName, Params, Result } from "../shared/protocol/methods";
import type { Overrides, SupervisorEvent, SupervisorStatus } from "../shared/protocol/results";
import { type CallOptions, Connection, type ConnectOptions } from "./connection";
import { type Core, loadCore } from "./core";
import type { Target } from "./lifecycle";

/** Calls that do no harm if the daemon had already carried them out when it went away. */
const REPEATABLE =
  /^(agents\.|hooks\.event|doctor|status|validate|schema|task\.|evidence\.|plan\.(verify|inspect|validate|list|show|feedback|revisions|wait)|attention|issue\.(list|solutions|queue|propose|run)|\w+\.status)/;
const MAX_START_ATTEMPTS = 5;
const KEY_CHANGES: MethodName[] = ["integrity.init", "integrity.reset"];

export interface ClientOptions extends ConnectOptions {
  /** The workspace. By default the one that `cwd` lies in. */
  dir?: string | undefined;
  cwd?: string | undefined;
  /** Locates the state and the key, and is what checks run with. By default this process's. */
  env?: Environment | undefined;
  /** Calls as this agent, not as the operator. By default PLAN_AUDITOR_AGENT. */
  agent?: string | undefined;
  /** By default PLAN_AUDITOR_PASSPHRASE. */
  passphrase?: string | undefined;
}

export interface Subscription {
  /** Resolves when it ends: with nothing after `close`, else with the cause. */
  ended: Promise<UserError | undefined>;
  close(): void;
}

/** Calls the workspace's daemon, or runs the same handlers in this process when there is none. */
export class Client implements Target {
  readonly workspace: Workspace;
  readonly env: Environment;
  readonly key: Key | undefined;
  readonly caller: Caller;
  private readonly connectOptions: ConnectOptions;
  private readonly skipsDaemon: boolean;
  private connection: Promise<Connection | undefined> | undefined;
  private core: Promise<Core> | undefined;

  constructor({ dir, cwd = process.cwd(), env = process.env, agent, passphrase, ...rest }: ClientOptions = {}) {
    this.connectOptions = rest;
    // It is for this command alone, and must not reach a check.
    this.skipsDaemon = Boolean(env.PLAN_AUDITOR_NO_DAEMON);
    this.env = this.skipsDaemon ? { ...env, PLAN_AUDITOR_NO_DAEMON: undefined } : env;
    this.workspace = locateWorkspace(findRoot(dir, cwd, env), env);
    this.key = externalKey(env, this.workspace.root);
    this.caller = {
      cwd,
      agent: agent ?? (env.PLAN_AUDITOR_AGENT || undefined),
      key_id: this.key?.id,
      passphrase: passphrase ?? (env.PLAN_AUDITOR_PASSPHRASE || undefined),
      version: BUILD,
    };
  }

  /** Rejects with a UserError. A failed check or a refused claim is a result, not an error. */
  async call<M extends MethodName>(method: M, params: Params<M>, options: CallOptions = {}): Promise<Result<M>> {
    // Agents' calls are frequent, and run no check.
    const caller = method.startsWith("agents.") ? this.caller : { ...this.caller, env: withoutSecrets(this.env) };
    const inProcess = (): Promise<Result<M>> => this.callInProcess(method, params, caller, options);
    const send = async (): Promise<Result<M>> =>
      (await this.connect())?.request(method, params, caller, options) ?? inProcess();
    try {
      return await send();
    } catch (error) {
      if (hasCode(error, "daemon_stopping") || (hasCode(error, "daemon_lost") && REPEATABLE.test(method)))
        return inProcess();
      if (hasCode(error, "version_mismatch"))
        return (await (await lifecycle()).replaceIfIdle(this)) ? send() : inProcess();
      if (!hasCode(error, "key_mismatch") || !KEY_CHANGES.includes(method) || !(await this.connect())) throw error;
      const result = await inProcess();
      await (await lifecycle()).restartDaemon(this);
      return result;
    }
  }

  /** Starts the daemon unless it is running, and resolves once it answers. */
  async start(overrides: Overrides = {}): Promise<SupervisorStatus> {
    for (let attempt = 1; ; attempt++) {
      await (await lifecycle()).ensureDaemon(this);
      try {
        return await this.call("supervisor.configure", overrides);
      } catch (error) {
        // Another caller's stop came in between.
        if (!hasCode(error, "daemon_required", "daemon_lost") || attempt === MAX_START_ATTEMPTS) throw error;
      }
    }
  }

  /** Resolves once the daemon has let go of this workspace and its checks have ended, with its pid if there was one. */
  async stop(): Promise<number | undefined> {
    return (await (await lifecycle()).stopDaemon(this)).pid;
  }

  /** Needs a running daemon. A type also selects its family: "agent" selects "agent.claimed". */
  async subscribe(onEvent: (event: SupervisorEvent) => void, types?: string[]): Promise<Subscription> {
    // This replaces a daemon of another build, and says so if there is none.
    await this.call("events.recent", { types });
    const connection = await Connection.open(this.workspace);
    if (!connection)
      throw new UserError("daemon_required", "the daemon has stopped", "Start it: plan-auditor supervisor start");
    const ended = new Promise<UserError | undefined>((resolve) =>
      connection.listen(onEvent, (cause) => resolve(cause.code === "interrupted" ? undefined : cause)),
    );
    await connection.request("events.subscribe", { types }, this.caller).catch((error: UserError) => {
      connection.close(error);
      throw error;
    });
    return { ended, close: () => connection.close() };
  }

  /** Lets go of the connection and the ledger. The client can be used again. */
  async close(): Promise<void> {
    const { connection, core } = this;
    this.connection = this.core = undefined;
    (await connection?.catch(() => undefined))?.close();
    await (await core)?.close();
  }

  private async connect(): Promise<Connection | undefined> {
    if (this.skipsDaemon) return undefined;
    const tried = this.connection;
    const open = await tried?.catch(() => undefined);
    if (open && !open.closedBy) return open;
    if (this.connection === tried) this.connection = Connection.open(this.workspace, this.connectOptions);
    return this.connection;
  }

  private async callInProcess<M extends MethodName>(
    method: M,
    params: Params<M>,
    caller: Caller,
    options: CallOptions,
  ): Promise<Result<M>> {
    this.core ??= loadCore().then(({ Core }) => new Core(this.workspace, this.key));
    const { signal = new AbortController().signal, onProgress = () => {} } = options;
    try {
      return (await (await this.core).call(method, params, { caller, signal, progress: onProgress })) as Result<M>;
    } catch (error) {
      throw signal.aborted && error === signal.reason ? new UserError("interrupted", "interrupted") : error;
    }
  }
}

function lifecycle(): Promise<typeof import("./lifecycle")> {
  return import("./lifecycle");
}
