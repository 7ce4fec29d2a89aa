// Where each host keeps the user's MCP servers, and the entry that starts ours.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Host } from "../../../shared/choices";
import { launcherPath } from "../../../shared/hook-launcher";
import { type Environment, stateHome, userHome } from "../../../shared/location/home";
import { HOST_CONFIGS } from "./host-configs";

export const SERVER_NAME = "plan-auditor";

export interface McpPlace {
  path: string;
  /** The key under which the file lists servers. */
  table: string;
  entry: Record<string, unknown>;
}

/** They decide which state the server opens. */
const PLACE_VARIABLES = [
  "PLAN_AUDITOR_HOME",
  "XDG_STATE_HOME",
  "PLAN_AUDITOR_SOCKET_DIR",
  "PLAN_AUDITOR_HMAC_KEY_FILE",
];
const OTHER_VARIABLES = ["PLAN_AUDITOR_AGENT", "PLAN_AUDITOR_PLAN_NAME", "PLAN_AUDITOR_HMAC_KEY"];
/** Codex gives up on a tool after this, whatever progress it reports, and an audit may take long. */
const CODEX_TOOL_SECONDS = 3600;

export function locateMcpEntry(host: Host, env: Environment): McpPlace {
  // The launcher outlasts an upgrade, and needs nothing of PATH.
  const [command, args] = ["/bin/sh", [launcherPath(stateHome(env)), "mcp", "--user"]];
  const folder = dirname(HOST_CONFIGS[host].userFile(env));
  // These hosts may pass a server only some of their variables, so it is given today's.
  const given = PLACE_VARIABLES.flatMap((name) => (env[name] ? [[name, env[name]]] : []));
  const pinned = given.length > 0 ? { env: Object.fromEntries(given) } : {};
  const at = (path: string, entry: McpPlace["entry"], table = "mcpServers"): McpPlace => ({ path, table, entry });
  switch (host) {
    case "claude":
      return at(join(env.CLAUDE_CONFIG_DIR || userHome(env), ".claude.json"), { type: "stdio", command, args });
    case "codex": {
      const env_vars = [...PLACE_VARIABLES, ...OTHER_VARIABLES];
      const entry = { command, args, env_vars, tool_timeout_sec: CODEX_TOOL_SECONDS };
      return at(join(folder, "config.toml"), entry, "mcp_servers");
    }
    case "gemini":
      return at(join(folder, "settings.json"), { command, args, ...pinned });
    case "cursor":
      // Cursor does not start a user's server in the project, and fills this in.
      return at(join(folder, "mcp.json"), { command, args: [...args, "--dir", `\${workspaceFolder}`], ...pinned });
    case "copilot":
      return at(join(dirname(folder), "mcp-config.json"), { type: "local", command, args, tools: ["*"], ...pinned });
    case "opencode": {
      const file = join(dirname(folder), "opencode.json");
      return at(existsSync(`${file}c`) ? `${file}c` : file, { type: "local", command: [command, ...args] }, "mcp");
    }
  }
}
