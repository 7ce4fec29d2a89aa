// The real CLIs of five hosts, set up to speak to a scripted model and to nothing else.
import { existsSync, mkdtempSync } from "node:fs";
import { dirname, join } from "node:path";
import { requireProgram } from "./programs";
import { type Script, type ScriptedModel, type SubagentScripts, startModel, type ToolCall } from "./scripted-model";
import { openTerminal } from "./terminal";

/** The folder in which .ci/install-programs installs them. One on PATH may be any release, so it is not used. */
const FOLDER = process.env.PLAN_AUDITOR_TEST_HOSTS;
const PROMPT = "Make answer.txt say 42.";

export interface RealHost {
  name: string;
  /** Relative to node_modules. */
  program: string;
  write(path: string, text: string): ToolCall;
  shell(command: string, more?: object): ToolCall;
  /** `prompt` holds the marker of the subagent's script. `more`: further arguments of the host's tool. */
  subagent?(prompt: string, more?: object): ToolCall;
  /** Writes the host's own settings, and returns how to start it. */
  prepare(project, url: string): { args: string[]; env?: Record<string, string> };
}

const PLATFORM = `${process.platform}-${process.arch}`;

export const CLAUDE: RealHost = {
  name: "claude",
  program: `@anthropic-ai/claude-code-${PLATFORM}/claude`,
  write: (file_path, text) => ({ name: "Write", input: { file_path, content: `${text}\n` } }),
  shell: (command, more) => ({ name: "Bash", input: { command, ...more } }),
  subagent: (prompt, more) => ({
    name: "Agent",
    input: { description: "a task", prompt, subagent_type: "general-purpose", ...more },
  }),
  prepare(project, url) {
    const file = "../home/.claude.json";
    project.write({
      [file]: {
        // `hooks install` may have written here.
        ...(existsSync(project.path(file)) && JSON.parse(project.read(file))),
        hasCompletedOnboarding: true,
        theme: "dark",
        customApiKeyResponses: { approved: ["unused"], rejected: [] },
        projects: { [project.root]: { hasTrustDialogAccepted: true } },
      },
    });
    const switchedOff = ["TELEMETRY", "ERROR_REPORTING", "AUTOUPDATER"];
    const permissions = ["--allowedTools", "Bash,Monitor", "--permission-mode", "acceptEdits"];
    return {
      // Only this format shows a hook's warning.
      args: ["-p", PROMPT, ...permissions, "--output-format", "stream-json", "--verbose"],
      env: {
        ...Object.fromEntries(switchedOff.map((name) => [`DISABLE_${name}`, "1"])),
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
        // It would ask the model for a title, out of turn.
        CLAUDE_CODE_DISABLE_TERMINAL_TITLE: "1",
        CLAUDE_CODE_TMPDIR: project.base,
        ANTHROPIC_API_KEY: "unused",
        ANTHROPIC_BASE_URL: url,
      },
    };
  },
};

/** `write` only creates. A file that exists takes `edit`. */
export const COPILOT: RealHost & { edit(path: string, before: string, after: string): ToolCall } = {
  name: "copilot",
  program: `@github/copilot-${PLATFORM}/copilot`,
  write: (path, text) => ({ name: "create", input: { path, file_text: `${text}\n` } }),
  edit: (path, old_str, new_str) => ({ name: "edit", input: { path, old_str, new_str } }),
  shell: (command, more) => ({ name: "bash", input: { command, description: "a command", ...more } }),
  subagent: (prompt, more) => ({
    name: "task",
    input: { description: "a task", prompt, agent_type: "general-purpose", name: "helper", ...more },
  }),
  prepare: (_project, url) => ({
    args: ["-p", PROMPT, "--allow-all-tools", "--no-ask-user"],
    env: {
      COPILOT_OFFLINE: "true",
      COPILOT_AUTO_UPDATE: "false",
      COPILOT_MODEL: "gpt-4.1",
      COPILOT_PROVIDER_API_KEY: "unused",
      COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
      // Stands in for the person who trusts the folder.
      GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS: "true",
      // It unpacks itself here at its first start, which the tests share.
      XDG_CACHE_HOME: join(FOLDER ?? "", "cache"),
    },
  }),
};

export const CODEX: RealHost = {
  name: "codex",
  program: ".bin/codex",
  write: (path, text) => ({
    name: "apply_patch",
    input: `*** Begin Patch\n*** Add File: ${path}\n+${text}\n*** End Patch\n`,
  }),
  shell: (cmd) => ({ name: "exec_command", input: { cmd } }),
  prepare(project, url) {
    const switchedOff = ["plugins", "remote_plugin", "apps", "daemon_auto_start", "daemon_updates"];
    project.write({
      "../home/.codex/config.toml": [
        'model = "gpt-5.5"',
        'model_provider = "scripted"',
        "check_for_update_on_startup = false",
        'web_search = "disabled"',
        "analytics.enabled = false",
        "feedback.enabled = false",
        'otel.metrics_exporter = "none"',
        ...switchedOff.map((feature) => `features.${feature} = false`),
        "features.api_key_model_discovery = false",
        "features.unbounded_connection_retries = false",
        `model_providers.scripted = { name = "scripted", base_url = "${url}/v1", wire_api = "responses", request_max_retries = 0, stream_max_retries = 0 }`,
        `projects.${JSON.stringify(project.root)}.trust_level = "trusted"`,
      ].join("\n"),
    });
    // With its home inside the temporary folder, Codex makes none of the links that an older bubblewrap needs.
    const env = { TMPDIR: mkdtempSync(join(project.base, "tmp")) };
    // The last flag stands in for the person who trusts our hooks with /hooks.
    return {
      args: ["exec", "--strict-config", "-s", "workspace-write", "--dangerously-bypass-hook-trust", PROMPT],
      env,
    };
  },
};

export const GEMINI: RealHost = {
  name: "gemini",
  program: ".bin/gemini",
  write: (file_path, text) => ({ name: "write_file", input: { file_path, content: `${text}\n` } }),
  shell: (command) => ({ name: "run_shell_command", input: { command } }),
  prepare(project, url) {
    const file = "../home/.gemini/settings.json";
    project.write({
      [file]: {
        // `hooks install` may have written here.
        ...(existsSync(project.path(file)) && JSON.parse(project.read(file))),
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        telemetry: { enabled: false },
        tools: { useRipgrep: false },
        security: { auth: { selectedType: "gemini-api-key" } },
      },
    });
    return {
      args: ["-m", "gemini-2.5-flash", "--approval-mode", "yolo", "-p", PROMPT],
      env: {
        GEMINI_API_KEY: "unused",
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_CLI_TRUST_WORKSPACE: "true",
      },
    };
  },
};

export const OPENCODE: RealHost = {
  name: "opencode",
  program: `opencode-${PLATFORM}/bin/opencode`,
  write: (filePath, text) => ({ name: "write", input: { filePath, content: `${text}\n` } }),
  shell: (command) => ({ name: "bash", input: { command, description: "a command" } }),
  prepare(project, url) {
    const options = { baseURL: `${url}/v1`, apiKey: "unused" };
    project.write({
      "../home/.config/opencode/opencode.json": {
        autoupdate: false,
        share: "disabled",
        lsp: false,
        formatter: false,
        enabled_providers: ["scripted"],
        model: "scripted/m",
        provider: { scripted: { npm: "@ai-sdk/openai-compatible", options, models: { m: { tool_call: true } } } },
      },
    });
    const switchedOff = ["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE"];
    return {
      args: ["run", "--title", "test", PROMPT],
      env: {
        ...Object.fromEntries(switchedOff.map((name) => [`OPENCODE_DISABLE_${name}`, "1"])),
        npm_config_offline: "true",
      },
    };
  },
};

export function programOf(host: RealHost): string {
  return join(FOLDER ?? "", "node_modules", host.program);
}

export function requireHost(context, host: RealHost): void {
  context.skip(!FOLDER, `needs ${host.name}: see "Testing with real hosts" in docs/how-to/contribute.md`);
  requireProgram(context, ["test", "-x", programOf(host)]);
}

export interface HostOptions {
  subagents?: SubagentScripts;
  /** Further flags, such as `--worktree`. */
  flags?: string[];
}

/** Runs the host to its end. Returns what it printed, and what the model heard. */
export async function runHost(
  project,
  host: RealHost,
  script: Script,
  { subagents, flags = [] }: HostOptions = {},
): Promise<Omit<ScriptedModel, "url"> & { output: string }> {
  const { url, ...model } = await startModel(script, subagents);
  const { args, env } = host.prepare(project, url);
  const { stdout, stderr } = await project.ok([...args, ...flags], { program: [programOf(host)], env });
  return { ...model, output: stdout + stderr };
}

/** Starts Claude Code in a terminal, as a person does, so that it asks before an edit. */
export async function openClaude(project, script: Script, { subagents, flags = [] }: HostOptions = {}) {
  const { url, ...model } = await startModel(script, subagents);
  const { env } = CLAUDE.prepare(project, url);
  const args = [PROMPT, "--permission-mode", "default", ...flags];
  return {
    ...model,
    terminal: openTerminal(project, args, { program: [programOf(CLAUDE)], env, width: 160, height: 50 }),
  };
}

/** Sets the host up to work as an actor. `env` goes to the command that starts it. */
export async function scriptActor(project, host: RealHost, script: Script) {
  const { url, heard } = await startModel(script);
  const { env } = host.prepare(project, url);
  return { heard, env: { ...env, PATH: `${dirname(programOf(host))}:${project.env.PATH}` } };
}
