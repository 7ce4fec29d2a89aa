import { existsSync } from "node:fs";
import { stateFiles } from "../../../shared/location/workspace";
import { toSiblingWorkspace } from "../../storage/workspace/parent";
import { Services } from "./services";

/** The workspaces that this process serves as their daemon, by state folder. */
const served = new Map<string, Services>();

export function noteServed(services: Services): void {
  served.set(services.workspace.stateDir, services);
}

export function forgetServed({ workspace }: Services): void {
  served.delete(workspace.stateDir);
}

/** Runs `work` on the workspace at `root`, which may be this one. Returns undefined if that has no state. */
export async function withWorkspace<T>(
  services: Services,
  root: string,
  work: (there: Services) => Promise<T>,
): Promise<T | undefined> {
  if (root === services.workspace.root) return work(services);
  const workspace = existsSync(root) ? toSiblingWorkspace(services.workspace, root) : undefined;
  if (!workspace || !existsSync(stateFiles(workspace).ledger)) return undefined;
  const open = served.get(workspace.stateDir);
  if (open) return work(open);
  const there = new Services(workspace, services.externalKey, { log: services.log });
  try {
    return await work(there);
  } finally {
    await there.close();
  }
}
