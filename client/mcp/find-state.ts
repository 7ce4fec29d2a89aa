// A second ledger would know of no claims, and so grant a file that another agent holds.
import { existsSync } from "node:fs";
import { UserError } from "../../shared/errors";
import { findParentWorkspaceRoot } from "../../shared/location/checkouts";
import { type Environment, stateHome } from "../../shared/location/home";
import { locateWorkspace, stateFiles } from "../../shared/location/workspace";
import { findUsualHome, listSignposts } from "../signposts";

export const PASS_VARIABLES: string =
  'Have the host pass it to the server. In Codex, list it in "env_vars" under [mcp_servers.plan-auditor] in config.toml; in other hosts, set it in the server\'s "env".';

/** Returns the environment with the variables that the host has left out: the hooks', or else those of the one ledger. */
export function completeEnvironment(root: string, env: Environment): Environment {
  const signposts = listSignposts(root, env);
  const own = stateHome(env);
  const withHome = (home: string): Environment => ({ ...env, PLAN_AUDITOR_HOME: home });
  const hasLedger = (home: string): boolean =>
    [root, findParentWorkspaceRoot(root)].some(
      (each) => each !== undefined && existsSync(stateFiles(locateWorkspace(each, withHome(home))).ledger),
    );
  const hooks = signposts.find(({ isFromHooks, home }) => isFromHooks && hasLedger(home));
  const inUse = (): string[] => [...new Set([own, ...signposts.map(({ home }) => home)])].filter(hasLedger);
  const isGiven = Boolean(env.PLAN_AUDITOR_HOME) || (own !== findUsualHome(env) && hasLedger(own) && !hooks);
  const [home = own, ...others] = isGiven ? [own] : hooks ? [hooks.home] : inUse();
  if (others.length > 0) {
    throw new UserError(
      "state_unavailable",
      `this workspace has state in ${[home, ...others].join(" and in ")}, and the MCP server cannot tell which is in use`,
      `The person must set PLAN_AUDITOR_HOME to the right one. ${PASS_VARIABLES}`,
    );
  }
  const socketDir = [hooks, ...signposts].find((signpost) => signpost?.home === home)?.socketDir;
  return {
    ...(home === own ? env : withHome(home)),
    PLAN_AUDITOR_SOCKET_DIR: env.PLAN_AUDITOR_SOCKET_DIR || socketDir,
  };
}
