import { Worker } from "node:worker_threads";
import { type ErrorData, toErrorData, UserError } from "../../shared/errors";
import { bundlePath } from "../../shared/installation";

type Answer = { output: unknown; error?: undefined } | { error: ErrorData };

interface Job {
  message: object;
  resolve(answer: Answer): void;
}

/** How long one job may run, and what it is answered if it takes longer. */
interface Deadline {
  ms: number;
  error: UserError;
}

/** A thread that starts on first use and answers in order. */
export class Lane {
  private worker: Worker | undefined;
  private waiting: Job[] = [];
  /** Runs to the first job's deadline, or with no job to the end of the idle time. */
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly idleMs?: number,
    private readonly deadline?: Deadline,
  ) {}

  send(message: object): Promise<Answer> {
    return new Promise((resolve) => this.post({ message, resolve }));
  }

  warmUp(): void {
    if (this.worker) return;
    this.worker = this.start();
    this.worker.unref();
  }

  async stop(cause: unknown = new UserError("interrupted", "the supervisor is stopping")): Promise<void> {
    clearTimeout(this.timer);
    const { worker } = this;
    this.worker = undefined;
    for (const { resolve } of this.waiting.splice(0)) resolve({ error: toErrorData(cause) });
    await worker?.terminate();
  }

  private post(job: Job): void {
    this.worker ??= this.start();
    this.worker.ref();
    this.worker.postMessage(job.message);
    if (this.waiting.push(job) === 1) this.restartTimer();
  }

  private restartTimer(): void {
    clearTimeout(this.timer);
    const { deadline, idleMs } = this;
    if (this.waiting.length === 0) {
      if (idleMs) this.timer = setTimeout(() => void this.stop(), idleMs).unref();
    } else if (deadline) {
      this.timer = setTimeout(() => this.abandonFirst(deadline.error), deadline.ms).unref();
    }
  }

  /** The jobs behind it are not at fault, so a new thread takes them. */
  private abandonFirst(cause: UserError): void {
    const others = this.waiting.splice(1);
    void this.stop(cause);
    for (const job of others) this.post(job);
  }

  private start(): Worker {
    const worker = new Worker(bundlePath("worker"), { execArgv: [] });
    worker.on("error", (error) => {
      if (worker === this.worker) void this.stop(error);
    });
    worker.on("message", (answer: Answer) => {
      if (worker !== this.worker) return;
      this.waiting.shift()?.resolve(answer);
      if (this.waiting.length === 0) worker.unref();
      this.restartTimer();
    });
    return worker;
  }
}
