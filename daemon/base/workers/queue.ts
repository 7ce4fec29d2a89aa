import { Worker } from "node:worker_threads";
import { type ErrorData, toErrorData, UserError } from "../../../shared/errors";
import { type Runner, startProcess } from "./runners";
import { returnThread, takeThread } from "./spare-threads";

type Answer = { output: unknown; error?: undefined } | { error: ErrorData };

interface Job {
  message: object;
  resolve(answer: Answer): void;
}

/** What one job may use before it is ended. */
export interface Budget {
  seconds: number;
  heapMb: number;
  /** What the job reads, for the error. */
  subject: string;
  hint: string;
}

/** A thread that starts on first use and answers in order. With a budget, it has a process of its own. */
export class WorkerQueue {
  private worker: Runner | undefined;
  private waiting: Job[] = [];
  /** Fires at the first job's deadline or, with no job, at the end of the idle time. */
  private timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly idleMs?: number,
    private readonly budget?: Budget,
  ) {}

  send(message: object): Promise<Answer> {
    return new Promise((resolve) => this.postJob({ message, resolve }));
  }

  warmUp(): void {
    if (this.worker) return;
    this.worker = this.startWorker();
    this.worker.unref();
  }

  /** Ends the thread, unless it has a job. The next job starts another. */
  endIfIdle(): void {
    if (this.worker && this.waiting.length === 0) void this.stopWorker();
  }

  /** Ends the queue. A thread that has no job is left for the next queue. */
  async close(): Promise<void> {
    const { worker } = this;
    if (!(worker instanceof Worker) || this.waiting.length > 0) return this.stopWorker();
    clearTimeout(this.timer);
    this.worker = undefined;
    returnThread(worker);
  }

  private async stopWorker(cause: unknown = new UserError("interrupted", "the supervisor is stopping")): Promise<void> {
    clearTimeout(this.timer);
    const { worker } = this;
    this.worker = undefined;
    for (const { resolve } of this.waiting.splice(0)) resolve({ error: toErrorData(cause) });
    await worker?.terminate();
  }

  private postJob(job: Job): void {
    this.worker ??= this.startWorker();
    this.worker.ref();
    this.worker.postMessage(job.message);
    if (this.waiting.push(job) === 1) this.restartTimer();
  }

  private restartTimer(): void {
    clearTimeout(this.timer);
    const { budget, idleMs } = this;
    if (this.waiting.length === 0) {
      if (idleMs) this.timer = setTimeout(() => void this.stopWorker(), idleMs).unref();
    } else if (budget) {
      this.timer = setTimeout(
        () => this.abandonFirstJob(toLimitError(budget, `${budget.seconds} s`)),
        budget.seconds * 1000,
      ).unref();
    }
  }

  /** Fails the first job and ends its worker. The jobs behind it are not at fault, so a new worker takes them. */
  private abandonFirstJob(cause: unknown): void {
    const others = this.waiting.splice(1);
    void this.stopWorker(cause);
    for (const job of others) this.postJob(job);
  }

  private startWorker(): Runner {
    const { budget } = this;
    const worker = budget
      ? startProcess(budget.heapMb, toLimitError(budget, `${budget.heapMb} MiB of memory`))
      : takeThread();
    worker.on("error", (error: unknown) => {
      if (worker !== this.worker) return;
      if (budget) this.abandonFirstJob(error);
      else void this.stopWorker(error);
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

function toLimitError({ subject, hint }: Budget, limit: string): UserError {
  return new UserError("limit_exceeded", `${subject} could not be read within ${limit}`, hint);
}
