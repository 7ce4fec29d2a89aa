// Some hosts start an MCP server without the variables that move our state. So whoever has them leaves a signpost in
// the home folder, where the server looks.
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { nameRepository } from "../shared/location/checkouts";
import { type Environment, stateHome, userHome } from "../shared/location/home";
import { shortHash } from "../shared/location/identity";
import { fieldsOf, tryJson } from "../shared/loose";
import { unlessUnusable } from "./unusable";

/** Where a repository's state lies. */
export interface Signpost {
  home: string;
  socketDir?: string | undefined;
  isFromHooks: boolean;
}

const FROM_HOOKS = "hooks";

/** The hooks' signpost replaces their last one. Commands leave one for each state folder. */
export function leaveSignpost(root: string, env: Environment, by: "hooks" | "command"): void {
  const place = {
    home: stateHome(env),
    socketDir: env.PLAN_AUDITOR_SOCKET_DIR ? resolve(env.PLAN_AUDITOR_SOCKET_DIR) : undefined,
  };
  const isUsual = place.socketDir === undefined && place.home === findUsualHome(env);
  if (isUsual && by === "command") return;
  unlessUnusable(() => {
    const folder = locateSignposts(root, env);
    const [file, text] = [join(folder, by === "hooks" ? FROM_HOOKS : shortHash(place.home)), JSON.stringify(place)];
    if (existsSync(file) ? readFileSync(file, "utf8") === text : isUsual && !existsSync(folder)) return;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const { name, home } of readFolder(folder)) if (!existsSync(home)) rmSync(join(folder, name), { force: true });
    const draft = `${folder}.${process.pid}`;
    writeFileSync(draft, text);
    renameSync(draft, file);
  });
}

export function listSignposts(root: string, env: Environment): Signpost[] {
  return unlessUnusable(() => readFolder(locateSignposts(root, env))) ?? [];
}

export function removeSignposts(root: string, env: Environment): void {
  unlessUnusable(() => rmSync(locateSignposts(root, env), { recursive: true, force: true }));
}

/** The state folder of a process that has none of our variables. */
export function findUsualHome({ HOME }: Environment): string {
  return stateHome({ HOME });
}

function locateSignposts(root: string, env: Environment): string {
  return join(userHome(env), ".local", "state", "plan-auditor-signposts", shortHash(nameRepository(root)));
}

function readFolder(folder: string): (Signpost & { name: string })[] {
  return readdirSync(folder).flatMap((name) => {
    const { home, socketDir } = fieldsOf(tryJson(readFileSync(join(folder, name), "utf8")));
    if (typeof home !== "string") return [];
    const isFromHooks = name === FROM_HOOKS;
    return { name, home, socketDir: typeof socketDir === "string" ? socketDir : undefined, isFromHooks };
  });
}
