import type { HookAnswer } from "../../shared/protocol/hooks";
import type { Registry } from "../agents/registry";
import { refuseUnapproved } from "../review/hold";
import type { Hook } from "./hook";
import { pausedUntil } from "./pause";

/** Denies a write by an agent whose plan has not been approved. */
export function awaitApproval({ call }: Hook, registry: Registry, paths: () => string[]): HookAnswer | undefined {
  const refusal = refuseUnapproved(call, registry, paths);
  return refusal === undefined || pausedUntil(registry.transaction.state) ? undefined : { refusal };
}
