// Finds out whether installed hooks can start, by the steps that they take themselves.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { LAUNCHER_NAME, launcherPath, programsNamedIn } from "../../../shared/hook-launcher";
import { bundlePath } from "../../../shared/installation";
import { stateHome } from "../../../shared/location/home";
import { REINSTALL } from "../start/cannot-start";
import { NO_SQLITE } from "../start/launcher-script";
import type { Site } from "./installer";

const PROBE_MS = 20_000;

/** `script` is the hooks' text. Nothing that it names is run but this installation: it may come from a repository. */
export function findStartProblem(script: string, { env }: Pick<Site, "env">): string | undefined {
  const own = [process.execPath, bundlePath("cli")];
  const [named, launcher] = [programsNamedIn(script), launcherPath(stateHome(env))];
  const isPresent = named.length > 0 && named.every((program) => existsSync(program));
  if (isPresent && !isDeepStrictEqual(named, own)) return undefined;
  const fallbacks = [
    ...(script.includes("command -v plan-auditor") ? [["plan-auditor"]] : []),
    ...(script.includes(LAUNCHER_NAME) && existsSync(launcher) ? [["/bin/sh", launcher]] : []),
  ];
  const codes: (number | null)[] = [];
  for (const [program = "", ...args] of isPresent ? [own] : fallbacks) {
    codes.push(spawnSync(program, [...args, "hook", "--probe"], { env, stdio: "ignore", timeout: PROBE_MS }).status);
    if (codes.includes(0)) return undefined;
  }
  if (codes.includes(NO_SQLITE))
    return `The hooks cannot start: better-sqlite3 is not built for their Node. ${REINSTALL}`;
  return "The hooks cannot start: they find no Node and plan-auditor that work. Run: plan-auditor hooks install";
}
