// The hooks commands with --user. They run in any folder, and make no state for it.
import { existsSync } from "node:fs";
import { HOSTS, type Host } from "../../../shared/choices";
import { ignoring, UserError } from "../../../shared/errors";
import { findRoot } from "../../../shared/location/root";
import { stateFiles } from "../../../shared/location/workspace";
import { covers, FOR_USER } from "../../hooks/covers";
import { changeEachHost, loadInstaller, NAME_A_HOST, readTargetArgument, toHookChangesExitCode } from "../hook-targets";
import type { Invocation } from "../invocation";
import type { Report } from "../view";
import { hookStatusView, installView, uninstallView } from "../views/hooks";

const REACH =
  "They act in each repository in which you have sealed a plan, and in its worktrees. Elsewhere they do nothing.";
const NOT_HERE = "To have them act here, seal a plan in a terminal of your own: plan-auditor plan verify";

export async function runUserInstall(cli: Invocation): Promise<Report> {
  if (cli.flag("shared") || cli.list("branch"))
    throw new UserError("bad_usage", "--user goes with neither --shared nor --branch", "Give one of them.");
  const { env } = process;
  const { findUsersHosts, installUserHooks, readUserState } = await loadInstaller();
  const named = readHostArgument(cli);
  const hosts = named ? [named] : findUsersHosts(env);
  if (hosts.length === 0)
    throw new UserError("not_found", "found no agent's host in your home folder or on PATH", `${NAME_A_HOST} --user`);
  const hooks = await changeEachHost(
    hosts,
    async (host) => ({ host, ...(await installUserHooks(host, env)) }),
    named ? undefined : (host) => readUserState(host, env),
  );
  return { data: { hooks }, view: [...installView(hooks), REACH], exitCode: toHookChangesExitCode(hooks) };
}

export async function runUserUninstall(cli: Invocation): Promise<Report> {
  const { env } = process;
  const named = readHostArgument(cli);
  await requireOperator(cli);
  const { uninstallUserHooks, readUserState } = await loadInstaller();
  const hooks = await changeEachHost(
    named ? [named] : [...HOSTS],
    async (host) => ({ host, ...(await uninstallUserHooks(host, env)) }),
    named ? undefined : (host) => readUserState(host, env),
  );
  return { data: { hooks }, view: uninstallView(hooks), exitCode: toHookChangesExitCode(hooks) };
}

export async function runUserStatus(cli: Invocation): Promise<Report> {
  const { env } = process;
  const named = readHostArgument(cli);
  const { findUsersHosts, readUserState } = await loadInstaller();
  const found = findUsersHosts(env);
  const hooks = (named ? [named] : HOSTS).map((host) => ({
    host,
    found: found.includes(host),
    ...readUserState(host, env),
  }));
  const root = findRoot(cli.dir, process.cwd(), env);
  const covers_here = covers(FOR_USER, root, env);
  const here = covers_here ? [`They cover ${root}.`] : [`They do not cover ${root}. ${NOT_HERE}`];
  const view = [...hookStatusView(hooks), ...(hooks.some(({ state }) => state !== "absent") ? ["", ...here] : [])];
  return { data: { hooks, covers_here }, view };
}

function readHostArgument(cli: Invocation): Host | undefined {
  const named = readTargetArgument(cli);
  if (named !== "git") return named;
  throw new UserError("bad_usage", "git's hooks are installed for each repository", "Leave out --user.");
}

/** A workspace's ledger knows its agents and its passphrase. Without one, only the variable names an agent. */
async function requireOperator(cli: Invocation): Promise<void> {
  const action = "hooks uninstall";
  if (ignoring(["state_unavailable"], () => existsSync(stateFiles(cli.client.workspace).ledger)))
    await cli.call("operator.check", { action });
  else if (process.env.PLAN_AUDITOR_AGENT) {
    const message = `${action} is for the operator, and PLAN_AUDITOR_AGENT says that this caller is an agent`;
    throw new UserError("operator_only", message, "Ask the person you work for to run it.");
  }
}
