import type { Host } from "../../../shared/choices";
import type { Adapter, HookInput } from "../adapter";
import { claudeAdapter } from "./claude";
import { codexAdapter } from "./codex";
import { copilotAdapter } from "./copilot";
import { cursorAdapter } from "./cursor";
import { geminiAdapter } from "./gemini";
import { opencodeAdapter } from "./opencode";

const ADAPTERS: Record<Host, Adapter> = {
  claude: claudeAdapter,
  codex: codexAdapter,
  gemini: geminiAdapter,
  cursor: cursorAdapter,
  copilot: copilotAdapter,
  opencode: opencodeAdapter,
};

/** The host that is really calling, which may have loaded another host's settings. */
export function adapterFor(named: Host, input: HookInput): { host: Host; adapter: Adapter } {
  const host = named === "claude" ? readerOfClaudeSettings(input) : named;
  return { host, adapter: ADAPTERS[host] };
}

function readerOfClaudeSettings({ payload }: HookInput): Host {
  if ("cursor_version" in payload) return "cursor";
  return "timestamp" in payload ? "copilot" : "claude";
}
