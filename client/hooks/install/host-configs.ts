// Where each host keeps its hooks, and which of its events we ask for.
import { join } from "node:path";
import type { Host } from "../../../shared/choices";
import { type Environment, userHome } from "../../../shared/location/home";
import { CLAUDE_TOOLS } from "../hosts/claude";
import { CODEX_TOOLS } from "../hosts/codex";
import { COPILOT_TOOLS } from "../hosts/copilot";
import { CURSOR_TOOLS } from "../hosts/cursor";
import { GEMINI_TOOLS } from "../hosts/gemini";
import { changingTools, type ToolNames } from "../hosts/tools";
import { SECONDS } from "../timeouts";
import type { Format } from "./format";
import { hookCommand, wakeCommand } from "./hook-command";
import { type JsonLayout, jsonFormat, type Subscription } from "./json-format";
import { PROJECT_PLUGINS, pluginFormat } from "./opencode-plugin";

export interface HostConfig {
  format: Format;
  /** The project's file that a team commits. */
  sharedFile: string;
  /** The project's file that stays out of git, where the host has one apart. */
  localFile?: string;
  /** The person's file for all projects. */
  userFile: (env: Environment) => string;
  /** In a linked worktree, the host takes a project's hooks from the main checkout, and only if it has their folder. */
  readsMainCheckout?: boolean;
  /** The host reads the main checkout's `localFile` in every worktree, beside the worktree's own. */
  reachesWorktrees?: boolean;
  /** Files and folders in a project, and programs, that show the host to be in use. */
  signs: string[];
  programs: string[];
  /** What the person must do before the hooks run. */
  steps: string[];
  /** The same, for the hooks of `--user`. */
  userSteps: string[];
  /** A setting, and the value with which it switches every hook off. */
  offSwitch?: [path: string[], value: boolean];
  readsComments?: boolean;
}

const RESTART_OPENCODE =
  "Restart OpenCode. `opencode run` cannot be kept from stopping, so follow it with `plan-auditor gate`.";

const CLAUDE_STYLE: Omit<JsonLayout, "subscriptions"> = {
  groupMatcher: (tools) => tools.join("|"),
  handler: ({ seconds }, form) => ({ type: "command", command: hookCommand(form), timeout: seconds }),
};

export const HOST_CONFIGS: Record<Host, HostConfig> = {
  claude: {
    format: jsonFormat({
      ...CLAUDE_STYLE,
      // Without a name for the hook, Claude Code quotes its command to the agent, with the warning that it cannot start.
      handler: (subscription, form) => ({
        ...CLAUDE_STYLE.handler(subscription, form),
        statusMessage: "plan-auditor",
        ...(subscription.wakes && { command: wakeCommand(form), async: true, asyncRewake: true }),
      }),
      subscriptions: [
        ...subscribeToEvents(
          "SessionStart",
          "UserPromptSubmit",
          "PreToolUse",
          "SubagentStart",
          "SubagentStop",
          "StopFailure",
          "Interrupt",
        ),
        ...subscribeAfterChanges(CLAUDE_TOOLS, "PostToolUse", "PostToolUseFailure"),
        ...subscribeToStopAndEnd("Stop", "SessionEnd"),
        { event: "Stop", seconds: SECONDS.wake, wakes: true },
      ],
    }),
    sharedFile: ".claude/settings.json",
    localFile: ".claude/settings.local.json",
    userFile: (env) => join(env.CLAUDE_CONFIG_DIR || join(userHome(env), ".claude"), "settings.json"),
    reachesWorktrees: true,
    signs: [".claude", "CLAUDE.md"],
    programs: ["claude"],
    steps: ["Trust this folder when Claude Code asks. `claude --bare` runs no hooks."],
    userSteps: ["`claude --bare` runs no hooks."],
    offSwitch: [["disableAllHooks"], true],
  },
  codex: {
    format: jsonFormat({
      ...CLAUDE_STYLE,
      subscriptions: [
        ...subscribeToEvents("SessionStart", "UserPromptSubmit", "PreToolUse", "SubagentStart", "SubagentStop"),
        ...subscribeAfterChanges(CODEX_TOOLS, "PostToolUse"),
        ...subscribeToStopAndEnd("Stop", "SessionEnd"),
      ],
    }),
    sharedFile: ".codex/hooks.json",
    userFile: (env) => join(env.CODEX_HOME || join(userHome(env), ".codex"), "hooks.json"),
    readsMainCheckout: true,
    signs: [".codex"],
    programs: ["codex"],
    steps: [
      "Start `codex` here and trust the project.",
      "Type /hooks in Codex and trust each plan-auditor hook. Until both are done, Codex skips them without a word.",
    ],
    userSteps: ["Type /hooks in Codex and trust each plan-auditor hook. Until then, Codex skips them without a word."],
  },
  gemini: {
    format: jsonFormat({
      groupMatcher: (tools) => `^(${tools.join("|")})$`,
      handler: ({ seconds }, form) => ({
        name: "plan-auditor",
        type: "command",
        command: hookCommand(form),
        timeout: seconds * 1000,
      }),
      subscriptions: [
        ...subscribeToEvents("SessionStart", "BeforeAgent", "BeforeTool"),
        ...subscribeAfterChanges(GEMINI_TOOLS, "AfterTool"),
        ...subscribeToStopAndEnd("AfterAgent", "SessionEnd"),
      ],
    }),
    sharedFile: ".gemini/settings.json",
    userFile: (env) => join(env.GEMINI_CLI_HOME || userHome(env), ".gemini", "settings.json"),
    signs: [".gemini", "GEMINI.md"],
    programs: ["gemini"],
    steps: [
      "Trust this folder when Gemini asks. For `gemini -p`, set GEMINI_CLI_TRUST_WORKSPACE=true: --skip-trust skips a project's hooks.",
    ],
    userSteps: [],
    offSwitch: [["hooksConfig", "enabled"], false],
    readsComments: true,
  },
  cursor: {
    format: jsonFormat({
      version: 1,
      handler: ({ event, tools, seconds }, form) => ({
        command: hookCommand(form),
        matcher: tools?.join("|"),
        timeout: seconds,
        // We cap blocks ourselves, and start again after progress. Cursor's cap is for a whole conversation.
        ...(event === "stop" && { loop_limit: null }),
      }),
      subscriptions: [
        ...subscribeToEvents("sessionStart", "beforeSubmitPrompt", "preToolUse", "subagentStart", "subagentStop"),
        ...subscribeAfterChanges(CURSOR_TOOLS, "postToolUse", "postToolUseFailure"),
        ...subscribeToStopAndEnd("stop", "sessionEnd"),
      ],
    }),
    sharedFile: ".cursor/hooks.json",
    userFile: (env) => join(userHome(env), ".cursor", "hooks.json"),
    signs: [".cursor", ".cursorrules"],
    programs: ["cursor", "cursor-agent"],
    steps: [
      "Trust this workspace in Cursor. After `cursor-agent -p`, which may skip stop hooks, run `plan-auditor audit`.",
    ],
    userSteps: ["After `cursor-agent -p`, which may skip stop hooks, run `plan-auditor audit`."],
  },
  copilot: {
    format: jsonFormat({
      version: 1,
      handler: ({ event, tools, seconds }, form) => ({
        type: "command",
        bash: hookCommand(form, event),
        matcher: tools?.join("|"),
        timeoutSec: seconds,
      }),
      subscriptions: [
        ...subscribeToEvents("sessionStart", "userPromptSubmitted", "preToolUse", "subagentStart", "subagentStop"),
        ...subscribeAfterChanges(COPILOT_TOOLS, "postToolUse"),
        // The first takes no matcher.
        ...subscribeToEvents("postToolUseFailure", "notification"),
        ...subscribeToStopAndEnd("agentStop", "sessionEnd"),
      ],
    }),
    sharedFile: ".github/hooks/plan-auditor.json",
    localFile: ".github/hooks/plan-auditor.local.json",
    userFile: (env) => join(env.COPILOT_HOME || join(userHome(env), ".copilot"), "hooks", "plan-auditor.json"),
    signs: [".github/hooks", ".github/copilot", ".github/copilot-instructions.md"],
    programs: ["copilot"],
    steps: [
      "Trust this folder when Copilot asks. For `copilot -p` in an untrusted folder, set GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS=true.",
    ],
    userSteps: [],
    offSwitch: [["disableAllHooks"], true],
  },
  opencode: {
    format: pluginFormat,
    ...PROJECT_PLUGINS,
    userFile: (env) => join(env.XDG_CONFIG_HOME || join(userHome(env), ".config"), "opencode/plugins/plan-auditor.js"),
    signs: [".opencode", "opencode.json", "opencode.jsonc"],
    programs: ["opencode"],
    steps: [RESTART_OPENCODE],
    userSteps: [RESTART_OPENCODE],
    readsComments: true,
  },
};

function subscribeToEvents(...events: string[]): Subscription[] {
  return events.map((event) => ({ event, seconds: SECONDS.usual }));
}

function subscribeAfterChanges(names: ToolNames, ...events: string[]): Subscription[] {
  return subscribeToEvents(...events).map((subscription) => ({ ...subscription, tools: changingTools(names) }));
}

function subscribeToStopAndEnd(stop: string, end: string): Subscription[] {
  return [
    { event: stop, seconds: SECONDS.stop },
    { event: end, seconds: SECONDS.end },
  ];
}
