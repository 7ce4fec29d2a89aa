// What every host's events are turned into, and the answer that each host then gets in its own form.
import * as z from "zod";
import { LIMITS } from "../limits";

const paths = z.array(z.string()).max(LIMITS.claimPaths);
/** The host's name for a command or subagent that runs in the background. */
const task = z.string().max(200);
const tasks = z.array(task).max(100);
const toolCall = {
  /** `failed`: the tool ended with an error, or was interrupted. */
  phase: z.enum(["before", "after", "failed"]),
  /** The host's id for this use of the tool, where it gives one. */
  call: z.string().max(200).optional(),
};

export const hookEventSchema = z.discriminatedUnion("kind", [
  /**
   * A conversation or a subagent begins, resumes or was compacted. `task`: the subagent runs in the background.
   * `resumed`: the host was started again, so nothing runs that it had begun.
   */
  z.object({ kind: z.literal("start"), task: task.optional(), resumed: z.boolean().optional() }),
  /**
   * A message reaches the agent. Its first thousand characters are enough. `turn`: the host's id, if it has one.
   * `ended`: the message is the host's own news of background work, of which these tasks are over.
   */
  z.object({
    kind: z.literal("prompt"),
    text: z.string(),
    turn: z.string().max(200).optional(),
    ended: tasks.optional(),
  }),
  /** `rehearsal`: the host only asks, and will not make the edit. */
  z.object({ kind: z.literal("edit"), ...toolCall, paths, rehearsal: z.boolean().optional() }),
  /**
   * `background`: the command goes on after its tool has returned, as `task` if the host will report its end.
   * `paths`: what a tool with no command says it writes.
   */
  z.object({
    kind: z.literal("shell"),
    ...toolCall,
    command: z.string(),
    background: z.boolean().optional(),
    task: task.optional(),
    paths: paths.optional(),
    /** The command made this worktree, which so could not be told of its start. */
    isUnseen: z.boolean().optional(),
  }),
  /** A tool is about to read or search these. */
  z.object({ kind: z.literal("read"), paths }),
  /** A tool of our MCP server is about to be called. `tool` is its bare name. */
  z.object({ kind: z.literal("mcp"), tool: z.string().max(200), input: z.unknown().optional() }),
  /** The agent asks to leave its host's plan mode, with this plan, or with the one in this file. */
  z.object({ kind: z.literal("plan"), markdown: z.string().optional(), file: z.string().optional() }),
  /** Subagents were sent to the background, or tasks have ended with no word of their own. */
  z.object({ kind: z.literal("tasks"), began: tasks.optional(), ended: tasks.optional() }),
  /**
   * `tasks`: all the background work that may wake the agent again, if the host says. `delegated`: some of it is done
   * by subagents. `interrupted`: it did not choose to stop.
   */
  z.object({
    kind: z.literal("stop"),
    tasks: tasks.optional(),
    delegated: z.boolean().optional(),
    /** A command whose end was not reported may still be running. */
    leavesCommands: z.boolean().optional(),
    interrupted: z.boolean().optional(),
    /** How long the hook has already waited for other workspaces. */
    spentSec: z.number().min(0).optional(),
  }),
  /** The conversation is over. */
  z.object({ kind: z.literal("end") }),
  /** Anything else that shows the agent alive. */
  z.object({ kind: z.literal("activity") }),
]);
export type HookEvent = z.infer<typeof hookEventSchema>;
export type HookEventOf<Kind extends HookEvent["kind"]> = Extract<HookEvent, { kind: Kind }>;

/** With no field set, nothing is refused and there is nothing to say. */
export interface HookAnswer {
  /** Denies the tool or blocks the stop, and is what the agent reads. */
  refusal?: string | undefined;
  /** Beside a tool's refusal: the person is asked this instead. Whatever loses it on the way thus denies. */
  question?: string | undefined;
  /** For the agent to read as it goes on. */
  context?: string | undefined;
  /** For the person. */
  warning?: string | undefined;
  /** The other workspaces that a shell command reaches into. The hook takes the event to them too. */
  reaches?: string[] | undefined;
}
