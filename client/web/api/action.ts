import { useRef, useState } from "react";
import { type Method, request } from "./request";
import { refreshAll } from "./resource";

export interface Action {
  isBusy: boolean;
  error: Error | undefined;
  /** Does nothing while an earlier call is under way. */
  run(work: () => Promise<unknown>): Promise<void>;
}

/** The state of something that the person set off. */
export function useAction(): Action {
  const [state, setState] = useState<{ isBusy: boolean; error?: Error }>({ isBusy: false });
  const isRunning = useRef(false);
  async function run(work: () => Promise<unknown>): Promise<void> {
    if (isRunning.current) return;
    isRunning.current = true;
    setState({ isBusy: true });
    try {
      await work();
      setState({ isBusy: false });
    } catch (error) {
      setState({ isBusy: false, error: error as Error });
    } finally {
      isRunning.current = false;
    }
  }
  return { isBusy: state.isBusy, error: state.error, run };
}

/** Resolves once the page has the result of the change. */
export async function change<T>(method: Method, path: string, body?: object): Promise<T> {
  try {
    return await request<T>(method, path, body);
  } finally {
    await refreshAll();
  }
}
