import { randomBytes } from "node:crypto";
import type { Server } from "node:http";
import PQueue from "p-queue";
import { hasCode, messageOf, UserError } from "../../../shared/errors";
import { tryJson } from "../../../shared/loose";
import type { MethodName } from "../../../shared/protocol/methods";
import type { WebAddress } from "../../../shared/protocol/operator";
import { sha256 } from "../../base/support/digest";
import { readIfPresent, writeDurably } from "../../base/support/files";
import type { Call } from "../../state/context/call";
import type { Services } from "../../state/context/services";
import { readVerifierInForce } from "../../state/operator/passphrase";
import { withPlansWorkspace } from "./other-worktrees";

/** Kept in the state folder, so that an open page and its half-written comments outlive the daemon. */
interface Address {
  port: number;
  token: string;
  /** Identifies the passphrase under which the token was given out. It is void under another. */
  given_under: string;
}

type Dispatch = (call: Call, method: MethodName, params: unknown) => Promise<unknown>;

/** The daemon's web server. It listens from the first `plan-auditor ui` until `ui --stop`. */
export class WebApp {
  private running: { server: Server; address: Address } | undefined;
  /** What approval seals and runs checks with: that of the shell that opened the app, else the daemon's. */
  private env: Record<string, string> | undefined;
  private readonly changes = new PQueue({ concurrency: 1 });
  private readonly stopping = new AbortController();
  private readonly calls = new Set<Promise<unknown>>();

  constructor(
    private readonly services: Services,
    private readonly dispatch: Dispatch,
  ) {}

  get isBusy(): boolean {
    return this.calls.size > 0;
  }

  open(port: number | undefined, env: Record<string, string>): Promise<WebAddress> {
    this.env = env;
    return this.changes.add(async () => {
      const kept = this.running?.address ?? this.readAddress();
      const token = kept && this.isValid(kept) ? kept.token : newToken();
      const wanted = { port: port ?? kept?.port ?? 0, token, given_under: this.passphraseId() };
      const isServed = this.running?.address.port === wanted.port && this.running.address.token === token;
      const address = isServed ? wanted : await this.listenOrMove(wanted, port === undefined);
      const origin = `http://127.0.0.1:${address.port}`;
      return { url: `${origin}/?token=${address.token}`, origin, token: address.token };
    });
  }

  /** Listens again where the last daemon did. */
  async resume(): Promise<void> {
    const kept = this.readAddress();
    if (!kept || !this.isValid(kept)) return;
    await this.changes
      .add(() => this.listen(kept))
      .catch((error) => this.services.log.warn({ err: error }, "web app not resumed"));
  }

  close(): Promise<void> {
    return this.changes.add(() => this.hangUp());
  }

  async stop(): Promise<void> {
    this.stopping.abort(new UserError("daemon_stopping", "the daemon is stopping"));
    await this.close();
    await Promise.allSettled(this.calls);
  }

  private async listenOrMove(wanted: Address, mayMove: boolean): Promise<Address> {
    try {
      return await this.listen(wanted);
    } catch (error) {
      if (!hasCode(error, "EADDRINUSE", "EACCES")) throw error;
      // An open page may have sent its token to whatever has the port now.
      if (mayMove) return this.listen({ ...wanted, port: 0, token: newToken() });
      throw new UserError("bad_usage", `port ${wanted.port} cannot be used: ${messageOf(error)}`, "Choose another.");
    }
  }

  private async listen(wanted: Address): Promise<Address> {
    const { listen } = await import("./listen");
    if (this.running?.address.port === wanted.port) this.hangUp();
    const call = (method: MethodName, params: unknown): Promise<unknown> => this.call(wanted, method, params);
    const { server, port } = await listen({ services: this.services, token: wanted.token, call }, wanted.port);
    this.hangUp();
    this.running = { server, address: { ...wanted, port } };
    writeDurably(this.services.ledger.files.web, JSON.stringify(this.running.address));
    return this.running.address;
  }

  /** A page that is closed meanwhile does not end its call: an approval goes on to its baseline. */
  private async call(address: Address, method: MethodName, params: unknown): Promise<unknown> {
    const { services, stopping } = this;
    stopping.signal.throwIfAborted();
    if (!this.isValid(address))
      throw new UserError("passphrase_required", "the passphrase has changed", "Run plan-auditor ui again.");
    const caller = { env: this.env, isSignedIn: true };
    const call = { services, caller, signal: stopping.signal, progress() {} };
    const work = withPlansWorkspace(call, params, (there) => this.dispatch(there, method, params));
    this.calls.add(work);
    return work.finally(() => this.calls.delete(work));
  }

  private hangUp(): void {
    this.running?.server.close().closeAllConnections();
    this.running = undefined;
  }

  private isValid({ given_under }: Address): boolean {
    return given_under === this.passphraseId();
  }

  private passphraseId(): string {
    return sha256(readVerifierInForce(this.services.ledger) ?? "");
  }

  private readAddress(): Address | undefined {
    return tryJson(readIfPresent(this.services.ledger.files.web) ?? "") as Address | undefined;
  }
}

function newToken(): string {
  return randomBytes(32).toString("base64url");
}
