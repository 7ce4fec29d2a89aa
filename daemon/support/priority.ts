import { getPriority, setPriority } from "node:os";

/** Lets hooks and replies go before this thread and the programs that it starts. Only Linux can do that for one thread. */
export function giveWay(niceness: number): void {
  if (process.platform === "linux") setPriority(Math.max(getPriority(), niceness));
}
