import { readdirSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { expect } from "vitest";
import { CLI, Project } from "../../support/project.mjs";

export const MEMORY_CAP_BYTES = 1024 ** 3;
export const HEAP_CAP_MB = 768;
/** The kernel's limit on data counts buffers too. Node 24 reserves 512 MiB of it for each thread's code. */
export const HAS_DATA_CAP = process.versions.node.startsWith("20.");
const UNDER_CAP = HAS_DATA_CAP ? ["sh", "-c", `ulimit -d ${MEMORY_CAP_BYTES / 1024} && exec "$@"`, "sh"] : [];
const TICKS_PER_SECOND = 100;

/** A project whose daemon, commands and all that they start are under the cap. */
export class CappedProject extends Project {
  pid: number;

  static async start() {
    const project = new CappedProject({ sharesCode: true });
    project.env.NODE_OPTIONS = `--max-old-space-size=${HEAP_CAP_MB}`;
    await project.ok("supervisor start");
    project.pid = JSON.parse(await project.ask("supervisor.status")).pid;
    return project;
  }

  spawn(args, { program = [process.execPath, CLI], ...options } = {}) {
    return super.spawn(args, { ...options, program: [...UNDER_CAP, ...program] });
  }

  /** The daemon's result or refusal, as text. */
  async ask(method: string, params = {}, clientOptions = {}): Promise<string> {
    // On a busy machine a long silence is no fault. The processor time tells.
    const client = this.client({ patienceSec: 120, ...clientOptions });
    const answer = await client.call(method, params).catch(({ code, message, hint, problems }) => {
      expect(code, message).not.toMatch(/^(internal|daemon_lost)$/);
      return { code, message, hint, problems };
    });
    await client.close();
    return JSON.stringify(answer);
  }

  /** Makes a file of this size that takes no room on the disk. */
  writeSparse(file: string, bytes: number, start: string | Buffer = ""): void {
    this.write({ [file]: start });
    truncateSync(this.path(file), bytes);
  }

  empty(): void {
    for (const name of readdirSync(this.root)) rmSync(this.path(name), { recursive: true });
  }

  ofDaemon(file: string): string {
    return readFileSync(`/proc/${this.pid}/${file}`, "utf8");
  }

  peakBytes(): number {
    return 1024 * Number(/VmHWM:\s*(\d+)/.exec(this.ofDaemon("status"))[1]);
  }

  processorSeconds(): number {
    const [user, system] = this.ofDaemon("stat").split(") ").at(-1).split(" ").slice(11);
    return (Number(user) + Number(system)) / TICKS_PER_SECOND;
  }
}
