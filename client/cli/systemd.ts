import { lstatSync, mkdirSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join, resolve } from "node:path";
import { ignoring, messageOf, UserError } from "../../shared/errors";
import { launcherPath } from "../../shared/hook-launcher";
import { packagePath } from "../../shared/installation";
import { Keeper } from "../../shared/keeper";
import { type KeptFile, withKept } from "../../shared/kept-files";
import { type Environment, expandHome, stateHome, userHome } from "../../shared/location/home";
import { shortHash } from "../../shared/location/identity";
import { writeLauncher } from "../hooks/start/launcher-script";

const MAX_UNIT_NAME = 255;

export interface InstalledUnit {
  unit: string;
  file: string;
  warnings: string[];
}

/** Writes the template's instance for one workspace, with the paths that a user unit would not find by itself. */
export function installUnit(root: string, env: Environment): InstalledUnit {
  if (/[\n\r]|[\\\s]$/.test(root)) {
    throw new UserError(
      "invalid_path",
      `a unit file cannot name the folder ${JSON.stringify(root)}`,
      "Rename the folder.",
    );
  }
  const optionalPath = (path: string | undefined): string | undefined => path && resolve(expandHome(path, env));
  const variables = {
    PATH: env.PATH,
    PLAN_AUDITOR_HOME: stateHome(env),
    PLAN_AUDITOR_SOCKET_DIR: optionalPath(env.PLAN_AUDITOR_SOCKET_DIR),
    PLAN_AUDITOR_HMAC_KEY_FILE: optionalPath(env.PLAN_AUDITOR_HMAC_KEY_FILE),
  };
  // An upgrade moves Node and the package, and the launcher finds them again.
  writeLauncher(env);
  const command = ["/bin/sh", launcherPath(stateHome(env)), "supervisor", "start", "--foreground", root];
  const service = [
    ...Object.entries(variables).flatMap(([name, value]) =>
      value ? [`Environment=${quote(`${name}=${value}`)}`] : [],
    ),
    `ExecStart=${command.map((word) => quote(word).replaceAll("$", "$$$$")).join(" ")}`,
  ];
  const content = readFileSync(packagePath("systemd", "plan-auditor@.service"), "utf8")
    .replace(/^#.*\n/gm, "")
    .replace(/^ExecStart=.*$|%f/gm, (match) => (match === "%f" ? root.replaceAll("%", "%%") : service.join("\n")));

  const unit = unitName(root);
  const folder = locateUnits(env);
  const keeper = new Keeper(stateHome(env));
  try {
    mkdirSync(folder, { recursive: true });
    keeper.write(join(folder, unit), content);
  } catch (error) {
    if (error instanceof UserError) throw error;
    throw new UserError(
      "invalid_path",
      `cannot write the unit: ${messageOf(error)}`,
      `Check that you may write to ${folder}.`,
    );
  }
  const keyWarning =
    "PLAN_AUDITOR_HMAC_KEY is not written into the unit; put the key in a file, set PLAN_AUDITOR_HMAC_KEY_FILE, and install again";
  return withKept(
    { unit, file: join(folder, unit), warnings: env.PLAN_AUDITOR_HMAC_KEY ? [keyWarning] : [] },
    keeper.kept,
  );
}

/** Removes the workspace's unit, and the links by which `systemctl enable` starts it. An edited unit is kept. */
export function removeUnit(root: string, env: Environment): { files: string[]; kept: KeptFile[] } {
  const [folder, unit] = [locateUnits(env), unitName(root)];
  const wants = (ignoring(["ENOENT", "ENOTDIR"], () => readdirSync(folder)) ?? []).filter((name) =>
    name.endsWith(".wants"),
  );
  const files = [...wants, ""]
    .map((name) => join(folder, name, unit))
    .filter((file) => ignoring(["ENOENT", "ENOTDIR"], () => lstatSync(file)));
  const keeper = new Keeper(stateHome(env));
  for (const file of files) {
    if (lstatSync(file).isSymbolicLink()) rmSync(file);
    else keeper.remove(file);
  }
  return { files, kept: keeper.kept };
}

function locateUnits(env: Environment): string {
  return join(env.XDG_CONFIG_HOME || join(userHome(env), ".config"), "systemd", "user");
}

/** As `systemd-escape --path` names it, unless that is too long. */
function unitName(root: string): string {
  const toHex = (char: string): string => Buffer.from(char).toString("hex").replace(/../g, "\\x$&");
  const instance = root
    .slice(1)
    .replace(/^\.|[^\w:./]/gu, toHex)
    .replaceAll("/", "-");
  const name = `plan-auditor@${instance}.service`;
  return name.length <= MAX_UNIT_NAME ? name : `plan-auditor@${shortHash(root)}.service`;
}

/** systemd.syntax(7) takes C escapes inside double quotes, and "%" starts a specifier. */
function quote(word: string): string {
  return JSON.stringify(word).replaceAll("%", "%%");
}
