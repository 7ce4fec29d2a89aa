// Preloaded into a daemon. At SIGUSR2 every thread collects its garbage, and the bytes that each still holds are
// written to the file that WEIGHTS names.
const { renameSync, writeFileSync } = require("node:fs");
const { setFlagsFromString } = require("node:v8");
const { runInNewContext } = require("node:vm");
const { BroadcastChannel, isMainThread, threadId } = require("node:worker_threads");

const channel = new BroadcastChannel("weigh");

function weigh() {
  const collect = runInNewContext("gc");
  // Buffers are freed one collection after their owners.
  collect();
  collect();
  const { heapUsed, external } = process.memoryUsage();
  return { [threadId]: heapUsed + external };
}

if (isMainThread) {
  const workers = new Set();
  let threads;
  const report = (weight) => {
    if (!threads) return;
    Object.assign(threads, weight);
    if ([...workers].some((id) => !threads[id])) return;
    writeFileSync(`${process.env.WEIGHTS}.draft`, JSON.stringify({ threads, rss: process.memoryUsage.rss() }));
    renameSync(`${process.env.WEIGHTS}.draft`, process.env.WEIGHTS);
    threads = undefined;
  };
  process.on("worker", (worker) => {
    const id = worker.threadId;
    workers.add(id);
    worker.on("exit", () => workers.delete(id) && report({}));
  });
  channel.onmessage = ({ data }) => data !== "weigh" && report(data);
  process.on("SIGUSR2", () => {
    setFlagsFromString("--expose-gc");
    threads = {};
    channel.postMessage("weigh");
    report(weigh());
  });
} else channel.onmessage = ({ data }) => data === "weigh" && channel.postMessage(weigh());
channel.unref();
