import { useSyncExternalStore } from "react";

export function useWindowSize(): { width: number; height: number } {
  return {
    width: useSyncExternalStore(subscribe, () => innerWidth),
    height: useSyncExternalStore(subscribe, () => innerHeight),
  };
}

function subscribe(listener: () => void): () => void {
  addEventListener("resize", listener);
  return () => removeEventListener("resize", listener);
}
