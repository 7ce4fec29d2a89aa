import { spawnSync } from "node:child_process";

/** Skips the test unless `argv` runs and exits 0 on this machine. */
export function requireProgram(context, argv) {
  const { status } = spawnSync(argv[0], argv.slice(1), { stdio: "ignore" });
  context.skip(status !== 0, `needs \`${argv.join(" ")}\` to work`);
}
