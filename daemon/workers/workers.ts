import { Worker } from "node:worker_threads";
import { type ErrorData, toErrorData, UserError } from "../../shared/errors";
import { bundlePath } from "../../shared/installation";
import type { TaskInput, TaskName, TaskOutput } from "./tasks";

const IDLE_MS = 30_000;

type LaneName = "files" | "copies" | "archives" | "ledger" | "patterns" | "solver";

/** One thread per kind of work, so that a slow pattern never holds up a scan. */
const LANE_OF: Record<TaskName | "solveContract", LaneName> = {
  solveContract: "solver",
  takeFingerprints: "files",
  countFiles: "files",
  findTurnChanges: "files",
  describeWorkspace: "files",
  listForRules: "files",
  matchCommit: "files",
  listProvenFiles: "files",
  compareWithAttested: "files",
  keepHidden: "files",
  takeSnapshot: "files",
  carryOver: "files",
  compareSnapshots: "files",
  extendSnapshot: "files",
  summariseGuards: "files",
  surveyGuards: "files",
  diffGuards: "files",
  editsToSealedSource: "files",
  sealTools: "files",
  findToolChanges: "files",
  keepOriginals: "files",
  describeFrozen: "files",
  readTestReport: "files",
  makeCopy: "copies",
  keepHeldOut: "copies",
  shareContents: "copies",
  pruneContents: "copies",
  archiveWorkspace: "archives",
  planRollback: "archives",
  prepareRollback: "archives",
  applyRollback: "archives",
  noteExposed: "archives",
  verifyChain: "ledger",
  findRecords: "ledger",
  readTrials: "ledger",
  packOldRecords: "ledger",
  searchFile: "patterns",
  searchText: "patterns",
};

type Answer = { output: unknown; error?: undefined } | { error: ErrorData };

export class Workers {
  // The files thread holds the warm index, so it is the one that stays when idle.
  private readonly lanes = {
    files: new Lane(),
    solver: new Lane(IDLE_MS),
    copies: new Lane(IDLE_MS),
    archives: new Lane(IDLE_MS),
    ledger: new Lane(IDLE_MS),
    patterns: new Lane(IDLE_MS),
  };

  async run<T extends TaskName>(task: T, input: TaskInput<T>): Promise<TaskOutput<T>> {
    const answer = await this.lanes[LANE_OF[task]].send({ task, input });
    if (answer.error) throw UserError.from(answer.error);
    return answer.output as TaskOutput<T>;
  }

  /** Starts the thread that scans, so that it is ready when it is needed. */
  warmUp(): void {
    this.lanes.files.warmUp();
  }

  async close(): Promise<void> {
    await Promise.all(Object.values(this.lanes).map((lane) => lane.stop()));
  }
}

/** A thread that starts on first use and answers in order. */
class Lane {
  private worker: Worker | undefined;
  private waiting: ((answer: Answer) => void)[] = [];
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(private readonly idleMs?: number) {}

  send(message: object): Promise<Answer> {
    clearTimeout(this.idleTimer);
    this.worker ??= this.start();
    this.worker.ref();
    this.worker.postMessage(message);
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  warmUp(): void {
    if (this.worker) return;
    this.worker = this.start();
    this.worker.unref();
  }

  async stop(cause: unknown = new UserError("interrupted", "the supervisor is stopping")): Promise<void> {
    clearTimeout(this.idleTimer);
    const { worker } = this;
    this.worker = undefined;
    for (const resolve of this.waiting.splice(0)) resolve({ error: toErrorData(cause) });
    await worker?.terminate();
  }

  private start(): Worker {
    const worker = new Worker(bundlePath("worker"), { execArgv: [] });
    worker.on("error", (error) => {
      if (worker === this.worker) void this.stop(error);
    });
    worker.on("message", (answer: Answer) => {
      if (worker !== this.worker) return;
      this.waiting.shift()?.(answer);
      if (this.waiting.length > 0) return;
      worker.unref();
      if (this.idleMs) this.idleTimer = setTimeout(() => void this.stop(), this.idleMs).unref();
    });
    return worker;
  }
}
