import { hasCode, toErrorData } from "../../shared/errors";
import type { AgentNews } from "../../shared/protocol/results";
import { render } from "../cli/render";
import { indented } from "../cli/view";
import { describeNews } from "../cli/views/agents";
import { Client } from "../client";
import type { CallOptions } from "../connection";
import { completeEnvironment, PASS_VARIABLES } from "./find-state";
import type { Tool, ToolReply } from "./tool";
import { MOST } from "./tool";

/** For an agent that has neither hooks nor a name. Its claims end with this process. */
const OWN_NAME = `mcp-${process.pid}`;
const KEY_NOT_PASSED = `The MCP server was started without PLAN_AUDITOR_HMAC_KEY_FILE, and no daemon runs. The person can start one where the key is set, with plan-auditor supervisor start, or give the server that variable. ${PASS_VARIABLES}`;

export interface ToolOutcome {
  text: string;
  isError: boolean;
}

/** Runs one tool as the agent that called it. A failure is an answer too, with its cause and its fix. */
export async function callTool(
  root: string,
  tool: Tool,
  input: Record<string, unknown>,
  options: CallOptions,
): Promise<ToolOutcome> {
  let client: Client | undefined;
  let news: string[] = [];
  let reply: ToolReply;
  try {
    const fallback = process.env.PLAN_AUDITOR_AGENT || OWN_NAME;
    const own = new Client({ dir: root, cwd: root, agent: fallback, env: completeEnvironment(root, process.env) });
    client = own;
    const agent = (await own.call("agents.identify", { tool: tool.name, input })).agent ?? fallback;
    own.caller.agent = agent;
    news = describeNews(await renew(own, agent));
    reply = await tool.run({ agent, call: (method, params) => own.call(method, params, options) }, input);
  } catch (error) {
    const { message, problems = [], hint: usual } = toErrorData(error);
    const hint = hasCode(error, "key_mismatch") && !client?.key ? KEY_NOT_PASSED : usual;
    reply = { view: [`error: ${message}`, ...indented(problems), ...(hint ? [hint] : [])], isRefused: true };
  } finally {
    await client?.close();
  }
  const text = await render({ data: undefined, view: [...reply.view, ...warningLines(reply), ...news] }, "plain");
  return { text: text.trimEnd(), isError: reply.isRefused ?? false };
}

function warningLines({ warnings = [] }: ToolReply): string[] {
  const cut = warnings.length > MOST ? [`and ${warnings.length - MOST} more warnings`] : [];
  return [...warnings.slice(0, MOST).map((warning) => `warning: ${warning}`), ...cut];
}

function renew(client: Client, agent: string): Promise<AgentNews> {
  return client.call("agents.heartbeat", { agent }).catch((error) => {
    if (!hasCode(error, "unknown_agent")) throw error;
    return client.call("agents.register", { agent, pid: agent === OWN_NAME ? process.pid : undefined });
  });
}
