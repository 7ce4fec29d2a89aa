// The Claude Code plugin. The build makes it from what `hooks install` writes, so the two cannot differ.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { VERSION } from "../../../shared/installation";
import { HOST_CONFIGS } from "./host-configs";
import { SERVER_NAME } from "./mcp-entries";
import { writeSettingsFile } from "./settings-file";
import { IF_NOT_STARTED, SLASH_COMMANDS } from "./slash-texts";

const NAME = "plan-auditor";
const DESCRIPTION =
  "Supervises agents in each repository in which you have sealed a plan. It needs plan-auditor on PATH.";

/** The folder is a marketplace too, with this one plugin. */
export function writeClaudePlugin(folder: string): void {
  rmSync(folder, { recursive: true, force: true });
  for (const [file, text] of Object.entries(listFiles())) writeSettingsFile(join(folder, file), text);
}

/** Claude Code copies a plugin away from our package, so it names no path. */
function listFiles(): Record<string, string> {
  const toJson = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  const plugin = { name: NAME, description: DESCRIPTION };
  const form = { host: "claude", shared: true, reach: "user", home: "" } as const;
  // They are offered in every project, and planning runs what a project's settings name.
  const wording = { program: NAME, prefix: `/${NAME}:issue-`, isPersonsOnly: true };
  const commands = Object.entries(SLASH_COMMANDS).map(([name, textOf]) => [
    `commands/issue-${name}.md`,
    `${textOf(wording)}\n${IF_NOT_STARTED}\n`,
  ]);
  return {
    ".claude-plugin/plugin.json": toJson({ ...plugin, version: VERSION, author: { name: NAME }, license: "MIT" }),
    ".claude-plugin/marketplace.json": toJson({
      ...plugin,
      owner: { name: NAME },
      plugins: [{ ...plugin, source: "./" }],
    }),
    "hooks/hooks.json": HOST_CONFIGS.claude.format.withOurs({ path: "hooks.json", text: undefined }, form),
    ".mcp.json": toJson({ mcpServers: { [SERVER_NAME]: { command: NAME, args: ["mcp", "--user"] } } }),
    ...Object.fromEntries(commands),
  };
}
