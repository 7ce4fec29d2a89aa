import type { Host } from "../../../shared/choices";
import type { Adapter, HookInput } from "../adapter";

/** The host that is really calling, which may have loaded another host's settings. */
export function adapterFor(host: Host, _input: HookInput): { host: Host; adapter: Adapter } {
  throw new Error(`no adapter for ${host} yet`);
}
