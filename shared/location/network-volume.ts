// SQLite's write-ahead log lives in memory that only the processes of one machine share, and locks name process ids. So
// state on a network volume belongs to the first machine that uses it.
import { readFileSync, statfsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ignoring, UserError } from "../errors";
import { oneLine, quoteCommand } from "../text";

const NETWORK_VOLUMES: Partial<Record<NodeJS.Platform, number[]>> = {
  // From statfs(2): NFS, SMB, CIFS, SMB2, AFS twice, Ceph, Lustre and GPFS.
  linux: [0x6969, 0x517b, 0xff534d42, 0xfe534d42, 0x5346414f, 0x6b414653, 0xc36400, 0xbd00bd0, 0x47504653],
  // NFS. The others get their numbers as they are loaded.
  darwin: [2],
};

/** Throws if the folder is on a network volume, and another machine uses it. */
export function assertOneMachine(stateDir: string): void {
  if (isNetworkVolume(statfsSync(stateDir).type, process.platform))
    claimForMachine(stateDir, process.getBuiltinModule("node:os").hostname());
}

export function isNetworkVolume(type: number, platform: NodeJS.Platform): boolean {
  return NETWORK_VOLUMES[platform]?.includes(type >>> 0) ?? false;
}

export function claimForMachine(stateDir: string, machine: string): void {
  const file = join(stateDir, "machine");
  ignoring(["EEXIST"], () => writeFileSync(file, machine, { flag: "wx" }));
  // It is empty while its first user writes it, and after a write that failed.
  const owner = readFileSync(file, "utf8").trim();
  if (owner === "") writeFileSync(file, machine);
  else if (owner !== machine)
    throw new UserError(
      "state_unavailable",
      `the state folder ${stateDir} is on a network volume and in use by the machine ${oneLine(owner, 100)}, and two machines would damage its database`,
      `Set PLAN_AUDITOR_HOME to a folder on a local disk. Or, once nothing of plan-auditor runs there, take it over: ${quoteCommand(["rm", file])}`,
    );
}
