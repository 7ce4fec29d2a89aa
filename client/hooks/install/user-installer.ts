// `hooks install --user`: one set of hooks, and the MCP server, for every repository in which the person seals a plan.
import type { Host } from "../../../shared/choices";
import { UserError } from "../../../shared/errors";
import type { Keeper } from "../../../shared/keeper";
import type { Environment } from "../../../shared/location/home";
import { HOST_CONFIGS } from "./host-configs";
import { findHolderProblem, reportingBadSettings } from "./host-status";
import type { HookState } from "./installer";
import { readMcpRegistration, registerMcpServer, unregisterMcpServer } from "./mcp-server";
import { listFileWarnings } from "./notes";
import { removeHooks, writeHooks } from "./slot";
import { areUserHooksNeeded, readUserHooks, toUserSlot } from "./user-hooks";

export function installForUser(host: Host, env: Environment, keeper: Keeper): HookState & { changed: boolean } {
  const wrote = writeHooks(toUserSlot(host, env, "user"), keeper);
  try {
    const registered = registerMcpServer(host, env, keeper);
    return { ...describeInstalled(host, env), changed: wrote || registered };
  } catch (error) {
    // The hooks work without the server, which is optional.
    if (!(error instanceof UserError)) throw error;
    return { ...describeInstalled(host, env, error), changed: wrote };
  }
}

/** The hooks stay, with a narrower reach, for the repositories in which they were installed. */
export function uninstallForUser(host: Host, env: Environment, keeper: Keeper): Pick<HookState, "files" | "notes"> {
  const files = unregisterMcpServer(host, env, keeper);
  const holder = readUserHooks(host, env);
  const isNeeded = areUserHooksNeeded(host, env);
  if (!holder || (isNeeded && holder.reach !== "user")) return { files, notes: [] };
  if (isNeeded) writeHooks({ ...holder, reach: "installed" }, keeper);
  else removeHooks(holder, keeper);
  const notes = isNeeded ? ["They still act in the repositories in which you ran `hooks install`."] : [];
  return { files: [...new Set([holder.path, ...files])], notes };
}

export function readUserState(host: Host, env: Environment): HookState {
  return reportingBadSettings(() => {
    const holder = readUserHooks(host, env);
    if (holder?.reach !== "user") return { state: "absent", files: [], notes: [] };
    const problem = findHolderProblem([holder], { env });
    return problem ? { state: "outdated", files: [holder.path], notes: [problem] } : describeInstalled(host, env);
  });
}

function describeInstalled(host: Host, env: Environment, mcpError?: UserError): HookState {
  const slot = toUserSlot(host, env, "user");
  const mcp = mcpError ? describeMcpError(mcpError) : describeMcp(host, env);
  const notes = [...mcp.notes, ...listFileWarnings(slot), ...HOST_CONFIGS[host].userSteps];
  return { state: "installed", files: [...new Set([slot.path, ...mcp.files])], notes };
}

function describeMcp(host: Host, env: Environment): Pick<HookState, "files" | "notes"> {
  try {
    const { place, found, isOurs } = readMcpRegistration(host, env);
    if (isOurs) return { files: [place.path], notes: [] };
    const again = `run: plan-auditor hooks install ${host} --user`;
    const note = found
      ? `Your own MCP entry in ${place.path} was kept. It acts in every project, sealed or not. To have ours, remove it and ${again}`
      : `The MCP server is not registered. To add it, ${again}`;
    return { files: [], notes: [note] };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return describeMcpError(error);
  }
}

function describeMcpError({ message, hint }: UserError): Pick<HookState, "files" | "notes"> {
  return { files: [], notes: [`The MCP server is not registered: ${message}. ${hint}`] };
}
