// The watcher's thread, so that a storm of edits never delays a reply.

import { setImmediate as nextTurn } from "node:timers/promises";
import { parentPort, workerData } from "node:worker_threads";
import { codeOf, ignoring, messageOf } from "../../../shared/errors";
import { readIfPresent } from "../../base/support/files";
import { shrinkHeapAfterWork } from "../../base/support/heap";
import { watchWithChokidar } from "./chokidar";
import { WatchFilter } from "./filter";
import { FolderWatcher } from "./folders";
import type { FileChange, Observer, Question, WatcherMessage, WatchRequest } from "./protocol";
import { watchRecursively } from "./recursive";
import { TouchLog } from "./touch-log";

const BATCH_MS = 25;
const MAX_LISTED_CHANGES = 1000;
const USUAL_QUEUE_SIZE = 16_384;
/** A quarter of inotify's queue. The whole queue is read in one turn of the event loop, so an overflow exceeds this. */
const BURST_EVENTS = Math.ceil(Math.min(readQueueSize(), USUAL_QUEUE_SIZE) / 4);
/** What cannot be read, or has gone again, is left to the scan. */
const HARMLESS_ERRORS = ["ENOENT", "ENOTDIR", "EACCES", "EPERM", "ELOOP"];

// Setting up leaves much garbage.
shrinkHeapAfterWork();

const { root, backend }: WatchRequest = workerData;
const filter = new WatchFilter(root);
const log = new TouchLog(root);
const batch = new Map<string, FileChange>();
const failures = new Set<string>();
let unlisted = 0;
let eventsThisTurn = 0;

function readQueueSize(): number {
  const text = ignoring(["EACCES"], () => readIfPresent("/proc/sys/fs/inotify/max_queued_events"));
  return Number(text) || USUAL_QUEUE_SIZE;
}

function post(message: WatcherMessage): void {
  if (message.kind === "burst" || message.kind === "failed") log.giveUp();
  parentPort?.postMessage(message);
}

function flush(): void {
  const changes = filter.dropWorktreeChanges([...batch.values()]);
  if (changes.length + unlisted > 0) post({ kind: "changes", changes, unlisted });
  batch.clear();
  unlisted = 0;
}

const observer: Observer = {
  isIgnored: (path, isFolder) => filter.ignores(path, isFolder),
  countEvent() {
    if (++eventsThisTurn === BURST_EVENTS) post({ kind: "burst" });
    if (eventsThisTurn > 1) return;
    setImmediate(() => {
      eventsThisTurn = 0;
    });
  },
  report(change) {
    if (batch.size === 0) setTimeout(flush, BATCH_MS);
    const earlier = batch.get(change.path);
    if (!earlier && batch.size === MAX_LISTED_CHANGES) unlisted++;
    else if (earlier?.change !== "added" || change.change !== "modified") batch.set(change.path, change);
  },
  fail(error) {
    const code = codeOf(error);
    if (HARMLESS_ERRORS.includes(code) || failures.has(code)) return;
    failures.add(code);
    post({ kind: "failed", code, message: messageOf(error) });
  },
};

/** Answers once every event that was queued before the question has been read. */
async function answer(folders: FolderWatcher, question: Question): Promise<void> {
  // This turn of the event loop may have polled before the question was sent. The next one has not.
  await nextTurn();
  await nextTurn();
  const watch = (folder: string): void => folders.add(folder, true);
  post({ kind: "answer", answer: question.kind === "take" ? log.take(watch) : log.dropIgnored(question.files) });
}

if (backend === "chokidar")
  void watchWithChokidar(root, observer, process.platform).then(() => post({ kind: "ready" }));
else if (backend === "recursive") {
  watchRecursively(root, observer);
  post({ kind: "ready" });
} else {
  const folders = new FolderWatcher(root, observer, log);
  folders.add("", false);
  parentPort?.on("message", (question: Question) => void answer(folders, question));
  post({ kind: "ready" });
}
