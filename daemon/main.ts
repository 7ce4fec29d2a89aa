// The daemon's bundle. Run as a program, it is the background process that `supervisor start` launches.
import { forgetAllocatorVariables } from "../shared/allocator";
import { toErrorData } from "../shared/errors";
import type { LaunchOptions, LaunchReport } from "../shared/protocol/messages";
import { Daemon } from "./app/server/daemon";
import { limitHeapGrowth } from "./base/support/heap";

/** Starts the daemon, and stops it on a signal or a crash. Returns undefined if the workspace has one already. */
export async function startDaemon(options: LaunchOptions, isForeground: boolean): Promise<Daemon | undefined> {
  forgetAllocatorVariables();
  limitHeapGrowth();
  const daemon = await Daemon.start(options, isForeground);
  if (!daemon) return undefined;
  for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => void daemon.stop(signal));
  process.on("uncaughtException", (error) => void daemon.crash(error).finally(() => process.exit(1)));
  return daemon;
}

async function serveInBackground(options: LaunchOptions): Promise<void> {
  // The launcher may have been interrupted, and then nobody is listening.
  const report = (message: LaunchReport): Promise<unknown> =>
    new Promise((resolve) => process.send?.(message, undefined, {}, resolve) ?? resolve(null));
  try {
    const daemon = await startDaemon(options, false);
    await report({ ready: true });
    await daemon?.stopped;
    process.exit(0);
  } catch (error) {
    await report({ ready: false, error: toErrorData(error) });
    process.exit(1);
  }
}

if (require.main === module) void serveInBackground(JSON.parse(process.argv[2] ?? ""));
