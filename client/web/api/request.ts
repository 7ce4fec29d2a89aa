import { useSyncExternalStore } from "react";
import { createStore } from "./store";
import { stored } from "./stored";

export type Connection = "online" | "away" | "unauthorized";
export type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

const connection = createStore<Connection>("online");
const token = stored<string>("token");

export class RequestError extends Error {
  constructor(
    /** 0 if there was no answer. */
    readonly status: number,
    message: string,
    readonly hint?: string,
    readonly problems: string[] = [],
  ) {
    super(message);
  }
}

export async function request<T>(method: Method, path: string, body?: object): Promise<T> {
  const headers = { Authorization: `Bearer ${token.get() ?? ""}`, "Content-Type": "application/json" };
  const payload = method === "GET" ? undefined : JSON.stringify(body ?? {});
  let response: Response;
  try {
    response = await fetch(path, { method, headers, body: payload, cache: "no-store" });
  } catch {
    connection.set("away");
    throw new RequestError(0, "The supervisor is not answering.", "Try again when it is back.");
  }
  connection.set(response.status === 401 ? "unauthorized" : "online");
  if (response.ok) return response.json();
  const { error, hint, problems } = await response.json().catch(() => ({}));
  throw new RequestError(response.status, error ?? `The supervisor answered ${response.status}.`, hint, problems);
}

export function useConnection(): Connection {
  return useSyncExternalStore(connection.subscribe, connection.get);
}

/** Keeps the token out of the history, of bookmarks and of a copied address. */
export function takeTokenFromAddress(): void {
  const address = new URL(location.href);
  const given = address.searchParams.get("token");
  if (given === null) return;
  token.set(given);
  address.searchParams.delete("token");
  history.replaceState(null, "", address);
}

export function planRoute(plan: string, ...rest: string[]): string {
  return `/api/plans/${[plan, ...rest].map(encodeURIComponent).join("/")}`;
}
