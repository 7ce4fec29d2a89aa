// The only module of the daemon that a client imports. It is a bundle of its own, loaded when no daemon answers.
import { codeOf } from "../shared/errors";
import type { Key } from "../shared/key";
import type { Workspace } from "../shared/location/workspace";
import { identifyCommand } from "./agents/identify";
import type { Call } from "./call";
import { dispatch } from "./dispatch";
import { tidyState } from "./housekeeping";
import type { Daemon } from "./server/daemon";
import { Services } from "./services";

/** The daemon's handlers, run in the caller's own process. */
export class Core {
  private readonly services: Services;

  constructor(workspace: Workspace, externalKey: Key | undefined) {
    this.services = new Services(workspace, externalKey);
  }

  async call(method: string, params: unknown, call: Pick<Call, "caller" | "signal" | "progress">): Promise<unknown> {
    const { services } = this;
    // It starts while the ledger is opened and verified.
    if (method === "audit" || method === "doctor") services.workers.warmUp();
    const recordsBefore = services.events.recordsSeen;
    try {
      const caller = { ...call.caller };
      identifyCommand(services, caller);
      // Through JSON, as a reply from the daemon would be.
      return JSON.parse(JSON.stringify(await dispatch({ ...call, caller, services }, method, params)));
    } finally {
      if (services.events.recordsSeen > recordsBefore) await tidyState(services).catch(leaveForNextTime);
    }
  }

  close(): Promise<void> {
    return this.services.close();
  }
}

/** The call's own result stands: what stopped the tidying will be reported by the next call that it stops. */
function leaveForNextTime(error: unknown): void {
  if (!codeOf(error)) throw error;
}

/** Makes this process the workspace's daemon. Undefined if it has one already. */
export async function serve(root: string): Promise<Daemon | undefined> {
  const { startDaemon } = await import("./main");
  return startDaemon({ root, overrides: {} });
}
