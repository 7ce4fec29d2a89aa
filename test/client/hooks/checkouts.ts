import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { createProject } from "../../support/fixtures";

export const FILES = {
  claude: { local: ".claude/settings.local.json", shared: ".claude/settings.json" },
  codex: { local: ".codex/hooks.json", shared: ".codex/hooks.json" },
  gemini: { local: ".gemini/settings.json", shared: ".gemini/settings.json" },
  cursor: { local: ".cursor/hooks.json", shared: ".cursor/hooks.json" },
  copilot: { local: ".github/hooks/plan-auditor.local.json", shared: ".github/hooks/plan-auditor.json" },
  opencode: { local: ".opencode/plugins/plan-auditor.local.js", shared: ".opencode/plugins/plan-auditor.js" },
};
/** From the project's root. */
export const USER_FILES = {
  claude: "../home/.claude/settings.json",
  codex: "../home/.codex/hooks.json",
  gemini: "../home/.gemini/settings.json",
  cursor: "../home/.cursor/hooks.json",
  copilot: "../home/.copilot/hooks/plan-auditor.json",
  opencode: "../home/.config/opencode/plugins/plan-auditor.js",
};
export const GEMINI = FILES.gemini.local;
export const CLAUDE = FILES.claude.local;

/** A git checkout whose PATH has none of the hosts that this machine may have. */
export async function createCheckout(files = {}) {
  const project = await createProject({ "README.md": "", ...files });
  project.env.PATH = join(project.base, "bin");
  mkdirSync(project.env.PATH);
  for (const name of ["git", "sh", "echo", "true", "script", "stty", "mkfifo"]) {
    const program = which.sync(name, { nothrow: true });
    if (program) addToPath(project, name, program);
  }
  project.commitAll();
  return project;
}

export function addToPath(project, name, program) {
  symlinkSync(program, join(project.env.PATH, name));
}

export const commandsIn = (text) =>
  text.match(/"(?:test -x|command -v) (?:[^"\\]|\\.)*"/g).map((each) => JSON.parse(each));

export const runShell = (project, command, options?) =>
  project.cli([command], { program: ["/bin/sh", "-c"], ...options });
