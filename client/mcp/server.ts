import { once } from "node:events";
import { McpServer, type RegisteredTool } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { ignoring } from "../../shared/errors";
import { VERSION } from "../../shared/installation";
import type { Progress } from "../../shared/protocol/results";
import { isSupervisedByChoice } from "../hooks/covers";
import { describeProgress } from "../wording/progress";
import { callTool, type ToolOutcome } from "./calls";
import { completeEnvironment } from "./find-state";
import type { Tool } from "./tool";
import { TOOLS } from "./tools";

const INSTRUCTIONS =
  "Several agents may share this checkout. Start with status. Claim files before you change many of them. Work is done only when audit answers PASS; if it cannot be done, say why with block.";
/** Hosts give up on a tool that shows no progress for a minute. */
const PROGRESS_EVERY_MS = 10_000;

/**
 * Serves the tools on stdin and stdout until the host closes stdin or `stop` is aborted. A server that is `isForUser`
 * starts in every project, and has tools only in those that the person has had supervised.
 */
export async function serveMcp(
  root: string,
  output: NodeJS.WriteStream,
  stop: AbortSignal,
  isForUser = false,
): Promise<void> {
  const mayAct = (): boolean => !isForUser || isSupervised(root);
  const server = new McpServer(
    { name: "plan-auditor", version: VERSION },
    mayAct() ? { instructions: INSTRUCTIONS } : {},
  );
  const running = new Set<Promise<ToolOutcome>>();
  const tools = TOOLS.map((tool) => register(server, root, tool, running));
  // The server asks this at each listing and each call, so a seal or an uninstall counts at once.
  for (const tool of tools) Object.defineProperty(tool, "enabled", { get: mayAct });
  // Gemini reports a server that offers nothing as broken.
  if (process.env.GEMINI_CLI && !mayAct())
    server.registerResource("unsupervised", "plan-auditor://unsupervised", {}, ({ href }) => ({
      contents: [{ uri: href, text: "The person has sealed no plan here, so plan-auditor offers no tools." }],
    }));
  const ended = Promise.race([once(process.stdin, "end"), once(stop, "abort")]);
  await server.connect(new StdioServerTransport(process.stdin, output));
  await ended;
  // Closing aborts the calls in progress, which end their checks.
  await server.close();
  await Promise.all(running);
  process.stdin.destroy();
}

function isSupervised(root: string): boolean {
  const env = ignoring(["state_unavailable"], () => completeEnvironment(root, process.env)) ?? process.env;
  return isSupervisedByChoice(root, env);
}

function register(server: McpServer, root: string, tool: Tool, running: Set<Promise<ToolOutcome>>): RegisteredTool {
  const annotations = { readOnlyHint: tool.readsOnly ?? false, destructiveHint: false, openWorldHint: false };
  const config = { description: tool.description, inputSchema: tool.input, annotations };
  return server.registerTool(tool.name, config, async (input, { signal, sendNotification, _meta }) => {
    const progressToken = _meta?.progressToken;
    let [progress, message] = [0, "working"];
    const report = (): void => {
      if (progressToken === undefined) return;
      const params = { progressToken, progress: ++progress, message };
      sendNotification({ method: "notifications/progress", params }).catch(() => {});
    };
    const onProgress = (step: Progress): void => {
      message = describeProgress(step);
      report();
    };
    const timer = setInterval(report, PROGRESS_EVERY_MS);
    const call = callTool(root, tool, input, { signal, onProgress });
    running.add(call);
    const { text, isError } = await call;
    running.delete(call);
    clearInterval(timer);
    return { content: [{ type: "text", text }], isError };
  });
}
