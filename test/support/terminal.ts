// A real terminal: a tmux server of the test's own, with one window that runs the built CLI, or `program`.
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { ended } from "./daemon";
import { eventually } from "./fixtures";
import { CLI } from "./project.mjs";

export const TMUX = ["tmux", "-V"];

/** The shell outlives the command, to say how it ended and whether it left the terminal's settings changed. */
const SCRIPT = `before=$(stty -g); echo "the shell's own line"
sh -c 'echo $$ > "$HOME/pid"; exec "$@"' sh "$@"; code=$?
[ "$(stty -g)" = "$before" ] && settings=kept || settings=changed
echo "exit $code, settings $settings"; read _`;

export function openTerminal(
  project,
  args,
  { width = 80, height = 24, env = {}, program = [process.execPath, CLI] } = {},
) {
  const server = ["-u", "-S", join(project.base, `tmux-${process.hrtime.bigint() % 1_000_000n}`), "-f", "/dev/null"];
  const options = { cwd: project.root, env: { ...project.env, LANG: "C.UTF-8", ...env }, encoding: "utf8" };
  const tmux = (...words) => execFileSync("tmux", [...server, ...words], options);
  tmux("new-session", "-d", "-x", `${width}`, "-y", `${height}`, "sh", "-c", SCRIPT, "sh", ...program, ...args);
  const pidFile = join(project.env.HOME, "pid");
  onTestFinished(async () => {
    tmux("kill-server");
    // It may still write to the project's home as it ends.
    if (existsSync(pidFile)) await ended(Number(readFileSync(pidFile, "utf8")));
  });

  const screen = (...flags) => tmux("capture-pane", "-p", ...flags);
  return {
    screen,
    /** By tmux's names, such as Enter or C-c. They arrive together. */
    press: (...keys) => tmux("send-keys", ...keys),
    type: (text) => tmux("send-keys", "-l", text),
    paste: (text) =>
      execFileSync("tmux", [...server, "load-buffer", "-", ";", "paste-buffer", "-p"], { ...options, input: text }),
    resize: (columns, rows) => tmux("resize-window", "-x", `${columns}`, "-y", `${rows}`),
    /** One of tmux's formats, such as `#{alternate_on}`. */
    ask: (format) => tmux("display-message", "-p", format).trim(),
    shows: (expected) => eventually(screen).toMatch(expected),
    signal: (name) => process.kill(Number(readFileSync(pidFile, "utf8")), name),
  };
}
