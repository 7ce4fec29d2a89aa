import type { WatchRequest } from "./protocol";

/**
 * chokidar takes about 4 kB for each file. On Linux a watch per folder also spares hooks a scan, which pays sooner. On
 * macOS, FSEvents fails at about 4,096 watches, but one covers a whole tree.
 */
export function chooseBackend(fileCount: number, platform: NodeJS.Platform): WatchRequest["backend"] {
  if (fileCount <= (platform === "linux" ? 1000 : 20_000)) return "chokidar";
  return platform === "darwin" ? "recursive" : "folders";
}
