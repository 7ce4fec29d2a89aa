import { spawnSync } from "node:child_process";

const working = new Set();

/** Skips the test unless `argv` runs and exits 0 on this machine. */
export function requireProgram(context, argv) {
  const key = JSON.stringify(argv);
  if (working.has(key) || spawnSync(argv[0], argv.slice(1), { stdio: "ignore" }).status === 0) working.add(key);
  context.skip(!working.has(key), `needs \`${argv.join(" ")}\` to work`);
}
