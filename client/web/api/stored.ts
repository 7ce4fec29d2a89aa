// Values that outlive a reload, in localStorage.
import { useSyncExternalStore } from "react";
import { createStore, type Store } from "./store";

const PREFIX = "plan-auditor:";
const stores = new Map<string, Store<unknown>>();

/** Setting null forgets the value. */
export function useStored<T>(key: string): [T | null, (value: T | null) => void] {
  const { subscribe, get, set } = stored<T>(key);
  return [useSyncExternalStore(subscribe, get), set];
}

export function stored<T>(key: string): Store<T | null> {
  const store = stores.get(key) ?? createStore(read(key));
  stores.set(key, store);
  return {
    ...(store as Store<T | null>),
    set(value) {
      write(key, value);
      store.set(value);
    },
  };
}

// Without this, two tabs would overwrite each other's drafts.
addEventListener("storage", ({ key }) => {
  const name = key?.slice(PREFIX.length) ?? "";
  stores.get(name)?.set(read(name));
});

function read(key: string): unknown {
  try {
    return JSON.parse(localStorage.getItem(PREFIX + key) ?? "null");
  } catch {
    // Storage is switched off, or holds something that we did not write.
    return null;
  }
}

function write(key: string, value: unknown): void {
  try {
    if (value === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    // Storage is switched off or full, so the value lasts as long as the page.
  }
}
