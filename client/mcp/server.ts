import { once } from "node:events";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { VERSION } from "../../shared/installation";
import type { Progress } from "../../shared/protocol/results";
import { describeProgress } from "../wording/progress";
import { callTool, type ToolOutcome } from "./calls";
import type { Tool } from "./tool";
import { TOOLS } from "./tools";

const INSTRUCTIONS =
  "Several agents may share this checkout. Start with status. Claim files before you change many of them. Work is done only when audit answers PASS; if it cannot be done, say why with block.";
/** Hosts give up on a tool that shows no progress for a minute. */
const PROGRESS_EVERY_MS = 10_000;

/** Serves the tools on stdin and stdout until the host closes stdin or `stop` is aborted. */
export async function serveMcp(root: string, output: NodeJS.WriteStream, stop: AbortSignal): Promise<void> {
  const server = new McpServer({ name: "plan-auditor", version: VERSION }, { instructions: INSTRUCTIONS });
  const running = new Set<Promise<ToolOutcome>>();
  for (const tool of TOOLS) register(server, root, tool, running);
  const ended = Promise.race([once(process.stdin, "end"), once(stop, "abort")]);
  await server.connect(new StdioServerTransport(process.stdin, output));
  await ended;
  // Closing aborts the calls in progress, which end their checks.
  await server.close();
  await Promise.all(running);
  process.stdin.destroy();
}

function register(server: McpServer, root: string, tool: Tool, running: Set<Promise<ToolOutcome>>): void {
  const annotations = { readOnlyHint: tool.readsOnly ?? false, destructiveHint: false, openWorldHint: false };
  const config = { description: tool.description, inputSchema: tool.input, annotations };
  server.registerTool(tool.name, config, async (input, { signal, sendNotification, _meta }) => {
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
