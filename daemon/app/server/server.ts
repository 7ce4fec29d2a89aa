import { mkdirSync, rmSync, statSync } from "node:fs";
import type { Server as NetServer, Socket } from "node:net";
import { dirname } from "node:path";
import ipc from "node-ipc";
import { messageOf, UserError } from "../../../shared/errors";
import { isStillInstalled } from "../../../shared/installation";
import { LIMITS } from "../../../shared/limits";
import { assertPrivateSocketDir } from "../../../shared/location/workspace";
import { identifyCommand } from "../../state/agents/identify";
import type { Call } from "../../state/context/call";
import type { Services } from "../../state/context/services";
import { catchUpOnHooks } from "../hooks/missed-events";
import { dispatchMethod } from "../methods/dispatch";
import { Connection } from "./connection";
import { assertCompatible, type Request } from "./requests";

/** For the unfinished frames of all connections together. */
const MAX_UNFINISHED_BYTES = 16 * LIMITS.frameBytes;
const LARGE_FRAME_BYTES = MAX_UNFINISHED_BYTES / LIMITS.connections;

/** Fields of node-ipc's server that its type declarations leave out. */
interface IpcInternals {
  server: NetServer;
  sockets: Socket[];
}

export class Server {
  private readonly connections = new Map<Socket, Connection>();
  private readonly running = new Set<Promise<unknown>>();
  private listener: NetServer | undefined;
  private socketInode: number | undefined;
  private isClosing = false;

  /** `stopIfDisplaced` closes this server if the daemon's workspace or state folder has gone. */
  constructor(
    private readonly services: Services,
    private readonly stopIfDisplaced: () => void,
    private readonly onRequest: (request: Request) => void,
  ) {}

  /** Whether any call is in progress, other than a request to stop. */
  get isBusy(): boolean {
    return this.running.size > 0;
  }

  /** Whether a call is in progress, or somebody follows the events. */
  get isInUse(): boolean {
    return [...this.connections.values()].some(({ isIdle }) => !isIdle);
  }

  /** Call it with the daemon's lock held: any socket that is there already is a dead daemon's. */
  async listen(): Promise<void> {
    const path = this.services.workspace.socket;
    this.listener?.close();
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      assertPrivateSocketDir(dirname(path));
      rmSync(path, { force: true });
      this.listener = await this.startIpc(path);
      this.socketInode = statSync(path).ino;
    } catch (error) {
      if (error instanceof UserError) throw error;
      const hint =
        "Set PLAN_AUDITOR_SOCKET_DIR to a folder where sockets are allowed. Every command also works with no daemon.";
      throw new UserError("socket_unavailable", `cannot listen on ${path}: ${messageOf(error)}`, hint);
    }
  }

  /** False once something, such as a cleaner of /tmp, has removed the socket. */
  isReachable(): boolean {
    return statSync(this.services.workspace.socket, { throwIfNoEntry: false })?.ino === this.socketInode;
  }

  showLife(): void {
    for (const connection of this.connections.values()) connection.showLife();
  }

  /** Ends the calls in progress, with their checks, and lets each caller know. */
  async close(): Promise<void> {
    this.isClosing = true;
    this.listener?.close();
    const reason = new UserError("daemon_lost", "the daemon was stopped during the call", "Run the command again.");
    for (const connection of this.connections.values()) connection.abortCalls(reason);
    await Promise.allSettled(this.running);
    await new Promise(setImmediate);
    for (const connection of this.connections.values()) connection.dismiss(stopping());
  }

  private startIpc(path: string): Promise<NetServer> {
    const instance = new ipc.IPC();
    // In its own framing mode node-ipc has no size limit, and a frame such as {} crashes it.
    const config = {
      rawBuffer: true,
      encoding: "latin1",
      silent: true,
      unlink: false,
      maxConnections: 2 * LIMITS.connections,
    };
    Object.assign(instance.config, config);
    return new Promise((resolve, reject) => {
      instance.serve(path, () => resolve(internals.server));
      const internals = instance.server as unknown as IpcInternals;
      instance.server.on("error", reject);
      instance.server.on("data", (chunk: Buffer, socket: Socket) => this.receive(socket, chunk));
      instance.server.on("connect", (socket: Socket) => {
        // node-ipc would destroy a half-closed socket in its list whenever another one closes.
        internals.sockets.pop();
        this.accept(socket);
      });
      instance.server.start();
    });
  }

  private accept(socket: Socket): void {
    const connection = new Connection(socket, this.services, (call, request) => this.serve(call, request));
    const hint = "Close the connections that are not in use.";
    const full = (): UserError =>
      new UserError("limit_exceeded", `the daemon serves at most ${LIMITS.connections} connections`, hint);
    if (this.connections.size >= LIMITS.connections && !this.evictOldest((other) => other.isIdle, full())) {
      connection.dismiss(full());
      return;
    }
    this.connections.set(socket, connection);
    socket.on("close", () => this.connections.delete(socket));
  }

  private receive(socket: Socket, chunk: Buffer): void {
    const connection = this.connections.get(socket);
    connection?.receive(chunk);
    if (!connection || connection.unfinishedBytes < LARGE_FRAME_BYTES) return;
    const total = [...this.connections.values()].reduce((sum, other) => sum + other.unfinishedBytes, 0);
    if (total <= MAX_UNFINISHED_BYTES) return;
    const reason = new UserError(
      "limit_exceeded",
      "too many large frames were left unfinished",
      "Send each frame at once.",
    );
    this.evictOldest((other) => other.unfinishedBytes >= LARGE_FRAME_BYTES, reason);
  }

  private evictOldest(isCandidate: (connection: Connection) => boolean, reason: UserError): boolean {
    const candidates = [...this.connections].filter(([, connection]) => isCandidate(connection));
    const [oldest] = candidates.sort(([, a], [, b]) => a.lastUsedAt - b.lastUsedAt);
    if (!oldest) return false;
    oldest[1].dismiss(reason);
    return this.connections.delete(oldest[0]);
  }

  private async serve(call: Call, request: Request): Promise<unknown> {
    // `supervisor start` must not settle for a daemon that is about to exit.
    if (request.method === "supervisor.status") this.stopIfDisplaced();
    // A daemon whose files are gone can start no audit, so the hook had better do without it.
    if (request.method === "hooks.event" && !isStillInstalled()) throw stopping();
    const catchingUp = !this.isClosing && catchUpOnHooks(this.services, request.method);
    if (catchingUp) await catchingUp;
    if (this.isClosing) throw stopping();
    const { log } = this.services;
    const { method, caller } = request;
    const startedAt = performance.now();
    identifyCommand(this.services, caller);
    assertCompatible(this.services, request);
    this.onRequest(request);
    const work = dispatchMethod(call, method, request.params);
    if (method !== "supervisor.stop") this.running.add(work);
    try {
      const result = await work;
      // Agents' calls are frequent, and the ledger has them.
      if (!method.startsWith("agents.") && method !== "hooks.event")
        log.info({ method, agent: caller.agent, ms: Math.round(performance.now() - startedAt) }, "call");
      return result;
    } catch (error) {
      if (error instanceof UserError)
        log.warn({ method, agent: caller.agent, code: error.code, error: error.message }, "call refused");
      else log.error({ method, err: error }, "call failed");
      throw error;
    } finally {
      this.running.delete(work);
    }
  }
}

function stopping(): UserError {
  return new UserError("daemon_stopping", "the daemon is stopping", "Run the command again.");
}
