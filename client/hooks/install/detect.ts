import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import which from "which";
import { HOSTS, type Host } from "../../../shared/choices";
import type { Environment } from "../../../shared/location/home";
import { HOST_CONFIGS } from "./host-configs";
import type { Site } from "./installer";

/** Returns the hosts that this project has files for, or that are on PATH. */
export function findHosts(site: Site): Host[] {
  return HOSTS.filter((host) => {
    const { signs, programs } = HOST_CONFIGS[host];
    return signs.some((sign) => existsSync(join(site.root, sign))) || programs.some((name) => isOnPath(name, site));
  });
}

/** Returns the hosts that are on PATH, or that the user has a settings folder for. */
export function findUsersHosts(env: Environment): Host[] {
  return HOSTS.filter((host) => {
    const { userFile, programs } = HOST_CONFIGS[host];
    const folder = dirname(userFile(env)).replace(/\/(hooks|plugins)$/, "");
    return existsSync(folder) || programs.some((name) => isOnPath(name, { env }));
  });
}

export function isOnPath(program: string, { env }: Pick<Site, "env">): boolean {
  return which.sync(program, { path: env.PATH ?? "", nothrow: true }) !== null;
}
