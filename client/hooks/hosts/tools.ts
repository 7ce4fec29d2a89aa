// Turns a use of a host's tool into an event. Hosts differ in their tools' names far more than in their arguments.
import { isAbsolute, resolve } from "node:path";
import type { HookEvent, HookEventOf } from "../../../shared/protocol/hooks";
import { quoteCommand } from "../../../shared/text";
import type { Reading } from "../adapter";
import { type Fields, fieldsOf, firstText, isText, listOf } from "./payload";

export type Phase = HookEventOf<"edit">["phase"];

/** What one host calls its tools. The results of `tasks` say that a subagent or a task has begun or ended. */
export type ToolNames = Record<"edit" | "shell" | "read", readonly string[]> & { tasks?: readonly string[] };

export interface ToolUse {
  phase: Phase;
  name: unknown;
  /** An object, that object as JSON text, or the text of a patch. */
  input: unknown;
  call?: unknown;
  /** The agent's folder. */
  cwd: string | undefined;
}

const CALL_ID_CHARS = 200;
const LEAVE_PLAN_MODE = "ExitPlanMode";
const PATH_KEYS = ["file_path", "filePath", "notebook_path", "path", "target_file", "target_notebook", "dir_path"];
const PATCH_KEYS = ["command", "patchText", "patch", "input"];
const FOLDER_KEYS = ["workdir", "dir_path", "working_directory", "cwd"];

/** Each host joins the server's name to the tool's in its own way, and some respell the hyphen. A plugin adds its own. */
const OUR_MCP_TOOL = /^(?:mcp[_:]_?)?(?:plugin_plan-auditor_)?plan[-_]auditor(?:__|[-_:/])(\w{1,100})$/i;
const WRITING_MCP_TOOL = /^mcp[_:].*(write|edit|replace|insert|create|delete|move|rename|patch)/i;

// A line of context starts with one space, so a header counts with any other indentation.
const PATCH_HEADER = /(?:^|\n)(?! \*)[ \t]*\*\*\* (?:Add File|Update File|Delete File|Move to): ([^\n]+)/g;

export function readToolUse(names: ToolNames, use: ToolUse): Pick<Reading, "event" | "cwd"> {
  const name = firstText(use.name) ?? "";
  const input = argumentsOf(use.input);
  const { phase, cwd } = use;
  const call = firstText(use.call)?.slice(0, CALL_ID_CHARS);
  if (names.shell.includes(name)) {
    const folder = firstText(...FOLDER_KEYS.map((key) => input[key]));
    return { event: shellEvent(input, phase, call), cwd: folder && cwd ? resolve(cwd, folder) : (folder ?? cwd) };
  }
  // Copilot's str_replace_editor also shows files.
  const isEdit = names.edit.includes(name) && input.command !== "view";
  if (isEdit) return { event: editEvent(name, input, phase, call), cwd };
  // Its paths may be another machine's, so they are not claimed. It counts as a command that may write anything.
  if (WRITING_MCP_TOOL.test(name))
    return { event: { kind: "shell", phase, call, command: "", paths: pathsIn(input).filter(isAbsolute) }, cwd };
  if (phase !== "before") return { event: { kind: "activity" }, cwd };
  if (name === LEAVE_PLAN_MODE)
    return { event: { kind: "plan", markdown: firstText(input.plan), file: firstText(input.planFilePath) }, cwd };
  const tool = OUR_MCP_TOOL.exec(name)?.[1];
  if (tool) return { event: { kind: "mcp", tool, input }, cwd };
  const paths = names.read.includes(name) || names.edit.includes(name) ? pathsIn(input) : [];
  return { event: paths.length > 0 ? { kind: "read", paths } : { kind: "activity" }, cwd };
}

/** The tools after which files or tasks may have changed. */
export function changingTools({ edit, shell, tasks = [] }: ToolNames): string[] {
  return [...edit, ...shell, ...tasks];
}

function argumentsOf(input: unknown): Fields {
  if (!isText(input)) return fieldsOf(input);
  try {
    return fieldsOf(JSON.parse(input));
  } catch {
    return { patch: input };
  }
}

function shellEvent(input: Fields, phase: Phase, call: string | undefined): HookEvent {
  const command = firstText(input.command, input.cmd, quoteCommand(listOf(input.command).filter(isText)));
  if (command === undefined) return { kind: "activity" };
  const background = [input.run_in_background, input.is_background, input.detach, input.mode === "async"].includes(
    true,
  );
  return { kind: "shell", phase, call, command, background };
}

function editEvent(tool: string, input: Fields, phase: Phase, call: string | undefined): HookEvent {
  const paths = [...new Set([...pathsIn(input), ...PATCH_KEYS.flatMap((key) => patchPaths(input[key]))])];
  if (paths.length > 0) return { kind: "edit", phase, call, paths };
  if (phase !== "before") return { kind: "activity" };
  throw new Error(`cannot tell which files ${tool} changes, so they are not claimed`);
}

function pathsIn(input: Fields): string[] {
  return [...PATH_KEYS.map((key) => input[key]), ...listOf(input.paths), ...listOf(input.include)].filter(isText);
}

function patchPaths(patch: unknown): string[] {
  if (!isText(patch)) return [];
  return Array.from(patch.matchAll(PATCH_HEADER), ([, path = ""]) => path.trim()).filter(isText);
}
