import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Writable } from "node:stream";

// Each line is the current list of groups. The input ends when we close it, or when we die.
// A check may leave a folder that cannot be written, as Go's module cache is.
const GUARD_SCRIPT = `while read -r line; do groups=$line; done
for g in $groups; do kill -s KILL -- "-$g"; done
rm -rf -- "$0" || { sleep 1; chmod -R u+rwX -- "$0"; rm -rf -- "$0"; }`;

/** A small process that ends the checks and removes their folder even if this one is killed, as no handler could. */
export class OrphanGuard {
  private readonly child: ChildProcessByStdio<Writable, null, null>;
  private readonly ended: Promise<unknown>;

  constructor(folder: string) {
    this.child = spawn("/bin/sh", ["-c", GUARD_SCRIPT, folder], {
      cwd: "/",
      env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
      detached: true,
      stdio: ["pipe", "ignore", "ignore"],
    });
    // Without the guard, the next caller to find the lease still ends the groups.
    this.ended = new Promise((resolve) => this.child.on("exit", resolve).on("error", resolve));
    this.child.stdin.on("error", () => {});
  }

  watch(leaders: number[]): void {
    this.child.stdin.write(`${leaders.join(" ")}\n`);
  }

  async dismiss(): Promise<void> {
    this.child.stdin.end();
    await this.ended;
  }
}
