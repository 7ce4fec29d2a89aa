import { existsSync } from "node:fs";
import { hasCode, UserError } from "../../shared/errors";
import { stateFiles } from "../../shared/location/workspace";
import type { MethodName, Params, Result } from "../../shared/protocol/methods";
import { Client } from "../client";
import { leaveSignpost } from "../signposts";
import { ProgressLine } from "./progress";
import { type Format, render } from "./render";
import { writeOut } from "./stdout";
import type { Report } from "./view";

const EXIT_BY_SIGNAL = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };
/** More than a hook announces of any command. */
const IDENTIFYING_WORDS = 60;

/** One run of one command: what was typed, and the way to the workspace. */
export class Invocation {
  /** Set once a signal has asked this command to end. */
  signalExitCode: number | undefined;
  private openClient: Client | undefined;
  private controller: AbortController | undefined;

  constructor(
    private readonly argv: string[],
    readonly args: string[],
    private readonly options: Record<string, unknown>,
    readonly format: Format,
  ) {}

  /** The workspace as it was named, by `--dir` or a trailing `[dir]`. */
  get dir(): string | undefined {
    return this.text("dir");
  }

  useDir(dir: string | undefined): void {
    if (dir !== undefined && this.dir !== undefined && dir !== this.dir) {
      throw new UserError("bad_usage", `two workspaces were given: ${dir} and --dir ${this.dir}`, "Give one.");
    }
    this.options.dir ??= dir;
  }

  get client(): Client {
    if (!this.openClient) {
      this.openClient = new Client({ dir: this.dir });
      this.openClient.caller.argv = this.argv.slice(0, IDENTIFYING_WORDS);
    }
    return this.openClient;
  }

  /** Aborted by Ctrl-C. Asking for it means that the command ends itself; a second Ctrl-C does not wait. */
  get signal(): AbortSignal {
    if (!this.controller) {
      this.controller = new AbortController();
      for (const [name, exitCode] of Object.entries(EXIT_BY_SIGNAL)) {
        process.once(name, () => {
          this.signalExitCode = exitCode;
          this.controller?.abort();
        });
      }
    }
    return this.controller.signal;
  }

  get canAsk(): boolean {
    return process.stdin.isTTY === true && process.stderr.isTTY === true;
  }

  /** The format is one that programs read, so stdout has room for nothing but the result. */
  get printsData(): boolean {
    return this.format === "json" || this.format === "yaml";
  }

  /** An argument that the command requires, which the parser has seen to. */
  arg(index: number): string {
    return this.args[index] ?? "";
  }

  text<T extends string = string>(option: string): T | undefined {
    return this.options[option] as T | undefined;
  }

  list(option: string): string[] | undefined {
    return this.options[option] as string[] | undefined;
  }

  /** Undefined when neither the flag nor its `--no-` form was given. */
  flag(option: string): boolean | undefined {
    return this.options[option] as boolean | undefined;
  }

  number(option: string): number | undefined {
    const text = this.text(option);
    if (text === undefined || /^\d+(\.\d+)?$/.test(text)) return text === undefined ? undefined : Number(text);
    throw new UserError(
      "bad_usage",
      `--${option.replace(/[A-Z]/g, "-$&").toLowerCase()} must be a number, not ${JSON.stringify(text)}`,
    );
  }

  call<M extends MethodName>(method: M, params: Params<M>): Promise<Result<M>> {
    return this.asOperator(() => this.client.call(method, params));
  }

  /** For a call that may take long: it shows progress, and Ctrl-C ends it with its checks. */
  callLong<M extends MethodName>(method: M, params: Params<M>): Promise<Result<M>> {
    return this.asOperator(() => {
      const line = new ProgressLine();
      const options = { signal: this.signal, onProgress: line.show.bind(line) };
      return this.client.call(method, params, options).finally(() => line.clear());
    });
  }

  /** Asks for the passphrase and tries again, if `work` turns out to need it. */
  async asOperator<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      const { caller } = this.client;
      if (!hasCode(error, "passphrase_required") || caller.passphrase !== undefined || !this.canAsk) throw error;
      caller.passphrase = await (await import("./prompts")).askSecret("Operator's passphrase:");
      return work();
    }
  }

  async print(report: Report): Promise<void> {
    writeOut(await render(report, this.format));
  }

  async close(): Promise<void> {
    const client = this.openClient;
    await client?.close();
    if (client && existsSync(stateFiles(client.workspace).ledger))
      leaveSignpost(client.workspace.root, client.env, "command");
  }
}
