import { existsSync } from "node:fs";
import { HOOK_TARGETS, type HookTarget, type Host } from "../../../shared/choices";
import { toErrorData, UserError } from "../../../shared/errors";
import { listSiblingRoots } from "../../../shared/location/checkouts";
import { stateFiles } from "../../../shared/location/workspace";
import { Client } from "../../client";
import type { InstallOptions, Site } from "../../hooks/install/installer";
import type { CommandSpec } from "../command";
import {
  changeEachHost,
  loadInstaller,
  NAME_A_HOST,
  readTargetArgument,
  TARGET_NAMES,
  toHookChangesExitCode,
} from "../hook-targets";
import type { Invocation } from "../invocation";
import type { Report } from "../view";
import { type HookChange, hookStatusView, installView, uninstallView } from "../views/hooks";
import { runUserInstall, runUserStatus, runUserUninstall } from "./user-hooks";

export const HOOK_COMMANDS: CommandSpec[] = [
  {
    name: "hooks install",
    summary: `add our hooks to one of ${TARGET_NAMES}; by default to the agents' hosts that are found`,
    args: ["[host]"],
    firstArgs: HOOK_TARGETS,
    options: [
      { flags: "--shared", summary: "write the file that is committed, for the whole team" },
      { flags: "--user", summary: "once for every repository in which you seal a plan, with the MCP server" },
      { flags: "--branch <branch>", summary: "for git: a branch whose pushes are gated", repeats: true },
    ],
    run: (cli) => (cli.flag("user") ? runUserInstall(cli) : runInstall(cli)),
  },
  {
    name: "hooks uninstall",
    summary: "remove our hooks from a host; by default from all (operator)",
    args: ["[host]"],
    firstArgs: HOOK_TARGETS,
    options: [{ flags: "--user", summary: "undo hooks install --user" }],
    run: (cli) => (cli.flag("user") ? runUserUninstall(cli) : runUninstall(cli)),
  },
  {
    name: "hooks status",
    summary: "where our hooks are, and what they still need",
    args: ["[host]"],
    firstArgs: HOOK_TARGETS,
    options: [{ flags: "--user", summary: "those of hooks install --user" }],
    run: (cli) => (cli.flag("user") ? runUserStatus(cli) : runStatus(cli)),
  },
  {
    name: "hooks run",
    summary: "what git's hooks call: pre-commit or pre-push",
    args: ["<hook>"],
    options: [
      { flags: "--branch <name>", summary: "a branch that pre-push gates (default main, master)", repeats: true },
    ],
    run: async (cli) => (await import("../../hooks/git/run")).runGitHook(cli),
  },
];

/** Returns the hosts that are in use here, and those of them that have none of our hooks or outdated ones. */
export async function sortHostsByHooks(cli: Invocation): Promise<{ found: Host[]; lacking: Host[] }> {
  const { findHosts, hookStatus } = await loadInstaller();
  const found = findHosts(toSite(cli));
  return { found, lacking: found.filter((host) => hookStatus(host, toSite(cli)).state !== "installed") };
}

/** Installs the hooks for each host. One host's broken settings do not stop the others. */
export async function installHooksForHosts(
  cli: Invocation,
  hosts: HookTarget[],
  options: InstallOptions,
): Promise<HookChange[]> {
  const { hookStatus } = await loadInstaller();
  return changeEachHost(
    hosts,
    (host) => installForHost(cli, host, options),
    (host) => hookStatus(host, toSite(cli)),
  );
}

async function runInstall(cli: Invocation): Promise<Report> {
  const named = readTargetArgument(cli);
  const options = { shared: cli.flag("shared") ?? false, branches: cli.list("branch") };
  if (options.branches && named !== "git") {
    throw new UserError(
      "bad_usage",
      "--branch is for git's hooks",
      "Run: plan-auditor hooks install git --branch NAME",
    );
  }
  const hooks = named
    ? [await installForHost(cli, named, options)]
    : await installHooksForHosts(cli, await requireHostsInUse(cli), options);
  return { data: { hooks }, view: installView(hooks, toSite(cli).root), exitCode: toHookChangesExitCode(hooks) };
}

async function installForHost(cli: Invocation, host: HookTarget, options: InstallOptions): Promise<HookChange> {
  const result = await (await loadInstaller()).installHooks(host, toSite(cli), options);
  await cli.call("hooks.install", { host, files: result.files }).catch((error: unknown) => {
    const { code, message, hint, problems } = toErrorData(error);
    throw new UserError(code, `the ${host} hooks are written, but that is not recorded: ${message}`, hint, problems);
  });
  return { host, ...result };
}

async function requireHostsInUse(cli: Invocation): Promise<Host[]> {
  const hosts = (await loadInstaller()).findHosts(toSite(cli));
  if (hosts.length > 0) return hosts;
  throw new UserError("not_found", "found no agent's host in this project or on PATH", NAME_A_HOST);
}

async function runUninstall(cli: Invocation): Promise<Report> {
  const named = readTargetArgument(cli);
  const hosts = named ? [named] : [...HOOK_TARGETS];
  const hooks = await removeHooksOfHosts(cli, hosts);
  return { data: { hooks }, view: uninstallView(hooks, toSite(cli).root), exitCode: toHookChangesExitCode(hooks) };
}

/** Removes them from every checkout of the repository. With several hosts, one's broken settings do not stop the others. */
export async function removeHooksOfHosts(cli: Invocation, hosts: HookTarget[]): Promise<HookChange[]> {
  // This call comes first, since it refuses anyone but the operator.
  await cli.call("hooks.uninstall", { hosts });
  for (const root of listSiblingRoots(toSite(cli).root)) await recordUninstallIn(cli, root, hosts);
  const { uninstallHooks, hookStatus } = await loadInstaller();
  const remove = async (host: HookTarget): Promise<HookChange> => ({
    host,
    ...(await uninstallHooks(host, toSite(cli))),
  });
  return changeEachHost(hosts, remove, hosts.length > 1 ? (host) => hookStatus(host, toSite(cli)) : undefined);
}

/** Otherwise `doctor` there would say that the hooks have gone by themselves. */
async function recordUninstallIn({ client }: Invocation, root: string, hosts: HookTarget[]): Promise<void> {
  const other = new Client({ dir: root, env: client.env, passphrase: client.caller.passphrase });
  try {
    if (existsSync(stateFiles(other.workspace).ledger)) await other.call("hooks.uninstall", { hosts });
  } catch (error) {
    // One checkout's unusable ledger must not keep the hooks in the others.
    if (!(error instanceof UserError)) throw error;
  } finally {
    await other.close();
  }
}

async function runStatus(cli: Invocation): Promise<Report> {
  const named = readTargetArgument(cli);
  const { findHosts, hookStatus } = await loadInstaller();
  const site = toSite(cli);
  const found: HookTarget[] = findHosts(site);
  const hooks = (named ? [named] : HOOK_TARGETS).map((host) => ({
    host,
    found: found.includes(host),
    ...hookStatus(host, site),
  }));
  return { data: { hooks }, view: hookStatusView(hooks, site.root) };
}

function toSite({ client }: Invocation): Site {
  return { root: client.workspace.root, env: client.env };
}
