import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { EXIT, ignoring } from "../../../shared/errors";
import { CONTROL_DIR, isDirectory } from "../../../shared/location/root";
import { locateWorkspace, stateFiles } from "../../../shared/location/workspace";
import type { ClaimResult } from "../../../shared/protocol/results";
import { nameSome } from "../../../shared/text";
import type { CommandSpec } from "../command";
import type { Invocation } from "../invocation";
import { type Block, toned } from "../view";
import { agentsView, describeConflict, describeNews } from "../views/agents";

export const AGENT_COMMANDS: CommandSpec[] = [
  {
    name: "agents register",
    summary: "make an agent known",
    args: ["<agent>"],
    options: [
      { flags: "--task-id <id>", summary: "the task that it works on" },
      { flags: "--plan-id <id>", summary: "the plan that it works on" },
      { flags: "--pid <pid>", summary: "its process; when that ends, so do its claims" },
    ],
    json: "piped",
    async run(cli) {
      const params = {
        agent: cli.arg(0),
        task_id: cli.text("taskId"),
        plan_id: cli.text("planId"),
        pid: cli.number("pid"),
      };
      const data = await cli.call("agents.register", params);
      return { data, view: [`Agent ${data.registered} is registered.`], notes: describeNews(data) };
    },
  },
  {
    name: "agents heartbeat",
    summary: "show that an agent is alive",
    args: ["<agent>"],
    options: [{ flags: "--action-text <text>", summary: "what it is doing" }],
    json: "piped",
    async run(cli) {
      const data = await cli.call("agents.heartbeat", { agent: cli.arg(0), action: cli.text("actionText") });
      return { data, view: [`Agent ${data.heartbeat} is alive.`], notes: describeNews(data) };
    },
  },
  {
    name: "agents claim",
    summary: "claim files, folders or globs: all of them or none",
    args: ["<agent>", "<paths...>"],
    options: [
      { flags: "--wait <seconds>", summary: "queue for files that another agent holds" },
      { flags: "--force", summary: "take them from whoever holds them (operator)" },
    ],
    json: "piped",
    async run(cli) {
      const paths = takePaths(cli, 1);
      const params = {
        agent: cli.arg(0),
        paths,
        base: baseOf(cli),
        wait: cli.number("wait"),
        force: cli.flag("force"),
      };
      const data = await (params.wait ? cli.callLong("agents.claim", params) : cli.call("agents.claim", params));
      return {
        data,
        view: claimView(data, params.force),
        exitCode: data.granted ? EXIT.ok : EXIT.failed,
        notes: describeNews(data),
      };
    },
  },
  {
    name: "agents release",
    summary: "free an agent's claims, or only those within the paths",
    args: ["<agent>", "[paths...]"],
    options: [
      { flags: "--path <path>", summary: "a path that is never taken for [dir]; may be repeated", repeats: true },
      { flags: "--worktree <name>", summary: "only in this checkout, from whose root the paths start" },
    ],
    json: "piped",
    async run(cli) {
      const paths = [...takePaths(cli, 0), ...(cli.list("path") ?? [])];
      const data = await cli.call("agents.release", {
        agent: cli.arg(0),
        paths: paths.length > 0 ? paths : undefined,
        base: baseOf(cli),
        worktree: cli.text("worktree"),
      });
      return { data, view: [`Agent ${data.released} released ${nameSome(data.paths) || "nothing"}.`] };
    },
  },
  {
    name: "agents list",
    summary: "show the agents of every worktree, their files and any conflicts",
    json: "piped",
    errorKeys: () => ({ registry_valid: false }),
    async run(cli) {
      const data = await cli.call("agents.list", {});
      return { data, view: agentsView(data) };
    },
  },
  {
    name: "agents acknowledge",
    summary: "take the breaches off the list of what needs you (operator)",
    async run(cli) {
      const data = await cli.call("agents.acknowledge", {});
      return { data, view: [`Breaches acknowledged: ${data.acknowledged}.`] };
    },
  },
];

function baseOf(cli: Invocation): string | undefined {
  return cli.dir === undefined ? undefined : cli.client.workspace.root;
}

/** After the `required` paths, the last is `[dir]` only if it is a workspace's root. */
function takePaths(cli: Invocation, required: number): string[] {
  const paths = cli.args.slice(1);
  const last = paths.at(-1) ?? "";
  if (paths.length <= required || cli.dir !== undefined || last === "" || !isWorkspaceRoot(resolve(last))) return paths;
  cli.useDir(last);
  return paths.slice(0, -1);
}

function isWorkspaceRoot(path: string): boolean {
  if (!isDirectory(path)) return false;
  const workspace = ignoring(["state_unavailable"], () => locateWorkspace(realpathSync.native(path), process.env));
  return isDirectory(join(path, CONTROL_DIR)) || (workspace !== undefined && existsSync(stateFiles(workspace).ledger));
}

function claimView({ agent, claimed, conflicts, refusal }: ClaimResult, isForced: boolean | undefined): Block[] {
  if (refusal) return [toned("bad", `Refused: ${refusal.message}`), refusal.hint];
  const overlaps = conflicts.map((conflict) =>
    isForced ? `Took ${conflict.held_path} from agent ${conflict.owner_agent}.` : describeConflict(conflict),
  );
  return [toned("good", `Agent ${agent} holds ${nameSome(claimed)}.`), ...overlaps.map((text) => toned("warn", text))];
}
