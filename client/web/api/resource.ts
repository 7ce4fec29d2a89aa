// What a GET route answers, kept fresh for as long as something shows it.
import { useEffect, useMemo, useSyncExternalStore } from "react";
import { RequestError, request } from "./request";
import { createStore } from "./store";

export interface Loaded<T> {
  /** The last answer, which stays through a failure. */
  data?: T | undefined;
  error?: Error | undefined;
}

class Resource {
  readonly state = createStore<Loaded<unknown>>({});
  users = 0;
  #idle: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;

  constructor(
    readonly path: string | null,
    readonly restMs: number,
  ) {}

  /** Resolves with an answer to a request that began after this call. Only one is ever in flight. */
  refresh(): Promise<void> {
    if (this.#next) return this.#next;
    this.#next = this.#idle.then(() => this.#load());
    this.#idle = this.#next.then(() => this.restMs && new Promise((resolve) => setTimeout(resolve, this.restMs)));
    return this.#next;
  }

  async #load(): Promise<void> {
    this.#next = undefined;
    if (this.path === null) return;
    const { data: known, error: failure } = this.state.get();
    try {
      const data = await request("GET", this.path);
      if (failure || JSON.stringify(data) !== JSON.stringify(known)) this.state.set({ data });
    } catch (error) {
      // A banner says that the daemon is away, so a page that has something to show need not.
      const isAway = error instanceof RequestError && error.status === 0;
      this.state.set({ data: known, error: isAway && known ? undefined : (error as Error) });
    }
  }
}

const resources = new Map<string | null, Resource>();

/** A null path loads nothing. `restMs` is the least time between two requests, for a route that is costly. */
export function useResource<T>(path: string | null, restMs = 0): Loaded<T> {
  const resource = useMemo(() => {
    const found = resources.get(path) ?? new Resource(path, restMs);
    resources.set(path, found);
    return found;
  }, [path, restMs]);
  useEffect(() => {
    // The page that has just left may have shared it, and dropped it.
    resources.set(resource.path, resource);
    resource.users++;
    void resource.refresh();
    return () => {
      // The next visit must not start from an old answer.
      if (--resource.users === 0) resources.delete(resource.path);
    };
  }, [resource]);
  return useSyncExternalStore(resource.state.subscribe, resource.state.get) as Loaded<T>;
}

/** Resolves when all but the costly resources are fresh. */
export async function refreshAll(): Promise<void> {
  const inUse = [...resources.values()].filter(({ users }) => users > 0);
  const waits = inUse.map((resource) => ({ resource, done: resource.refresh() }));
  await Promise.all(waits.filter(({ resource }) => resource.restMs === 0).map(({ done }) => done));
}
