import { withoutRepositoryVariables } from "../../../shared/git-variables";
import type { Keeper } from "../../../shared/keeper";
import { withoutSecrets } from "../../../shared/key";
import type { Caller } from "../../../shared/protocol/messages";
import type { Progress } from "../../../shared/protocol/results";
import type { Services } from "./services";

/** One request, whether it came through the socket or from a client in this process. */
export interface Call {
  services: Services;
  caller: Caller;
  signal: AbortSignal;
  progress(progress: Progress): void;
  /** Sends later events to the caller. Only a connection to the daemon has it. */
  subscribe?: (types: string[] | undefined) => void;
  /** It has waited for the full audit, which began at this length of the ledger. It may take that one's results. */
  sharesFrom?: number | undefined;
  /** Made by `getKeeper`. A call that is derived from this one shares it. */
  keeper?: Keeper;
}

export function toAuthor({ agent }: Caller): string {
  return agent === undefined ? "operator" : `agent:${agent}`;
}

export function getCallerEnvironment({ caller }: Call): Record<string, string> {
  return withoutRepositoryVariables(withoutSecrets(caller.env ?? process.env));
}

/** Returns the folder that the caller's relative paths start from. */
export function getCallerFolder({ caller, services }: Call): string {
  return caller.cwd ?? services.workspace.root;
}
