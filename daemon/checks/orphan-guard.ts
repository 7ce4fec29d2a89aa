import { type ChildProcessByStdio, spawn } from "node:child_process";
import type { Writable } from "node:stream";

// Each line is the current list of groups. The input ends when we close it, or when we die.
const GUARD_SCRIPT = 'while read -r line; do groups=$line; done; for g in $groups; do kill -s KILL -- "-$g"; done';

/** A small process that kills the running checks if this one is killed, which no handler of ours could do. */
export class OrphanGuard {
  private readonly child: ChildProcessByStdio<Writable, null, null>;
  private readonly ended: Promise<unknown>;

  constructor() {
    this.child = spawn("/bin/sh", ["-c", GUARD_SCRIPT], {
      cwd: "/",
      env: {},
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
