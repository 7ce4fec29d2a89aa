import type { ParsedParams, Result } from "../../shared/protocol/methods";
import type { Call } from "../call";
import type { Services } from "../services";

export function recordInstall(_call: Call, _params: ParsedParams<"hooks.install">): Promise<Result<"hooks.install">> {
  throw new Error("not built yet");
}

export function recordUninstall(
  _call: Call,
  _params: ParsedParams<"hooks.uninstall">,
): Promise<Result<"hooks.uninstall">> {
  throw new Error("not built yet");
}

/** One message for each host whose hooks were installed, and have gone without `hooks uninstall`. */
export function removedHooks(_services: Services): string[] {
  return [];
}
