// Every request to GitHub. It is a bundle of its own.
import { setTimeout as sleep } from "node:timers/promises";
import { Octokit } from "@octokit/core";
import { paginateRest } from "@octokit/plugin-paginate-rest";
import { retry } from "@octokit/plugin-retry";
import { throttling } from "@octokit/plugin-throttling";
import { type Dispatcher, fetch as fetchWith } from "undici";
import { messageOf, UserError } from "../../../../shared/errors";
import { LIMITS } from "../../../../shared/limits";
import { oneLine } from "../../../../shared/text";
import { createDispatcher } from "../../../base/support/proxy";
import type { Call } from "../../../state/context/call";
import type { Access } from "./github-access";
import { tokenVariablesOf } from "./github-hosts";

const PAGE_SIZE = 100;
const MAX_PAGES = 2000;
const MAX_WAITS = 3;
const MAX_REDIRECTS = 5;
const REDIRECTS = [301, 302, 307, 308];

const Client = Octokit.plugin(paginateRest, throttling, retry);

export class GitHub {
  private readonly octokit: InstanceType<typeof Client>;
  private readonly dispatcher: Dispatcher;
  /** The end of a rate limit that we did not wait for. */
  private limitedUntil: Date | undefined;

  constructor(
    private readonly call: Pick<Call, "signal" | "progress">,
    private readonly access: Access,
  ) {
    const wait = (seconds: number, _request: unknown, _octokit: unknown, waits: number): Promise<boolean> =>
      this.waitOut(seconds, waits);
    this.dispatcher = createDispatcher(access.api, access.env);
    const silent = (): void => {};
    this.octokit = new Client({
      auth: access.token,
      baseUrl: access.api.href.replace(/\/+$/, ""),
      userAgent: "plan-auditor",
      log: { debug: silent, info: silent, warn: silent, error: silent },
      request: { fetch: this.fetch.bind(this) },
      retry: { retries: 2, doNotRetry: [400, 401, 403, 404, 410, 422, 429, 451] },
      // The plugin's own wait cannot be cancelled, so it is made to last no time.
      throttle: { onRateLimit: wait, onSecondaryRateLimit: wait, retryAfterBaseValue: 0 },
    });
  }

  /** The items of every page of `/repos/<path>`. A page is asked for only when it is needed. */
  async *list(path: string, query: Record<string, string> = {}): AsyncGenerator<unknown> {
    let pages = 0;
    try {
      for await (const { data } of this.octokit.paginate.iterator(`GET /repos/${path}`, {
        ...query,
        per_page: PAGE_SIZE,
      })) {
        if (!Array.isArray(data)) throw new Error("its answer is no list");
        if (++pages > MAX_PAGES) throw new Error(`its answer has more than ${MAX_PAGES} pages`);
        yield* data;
      }
    } catch (error) {
      throw this.explain(error, path);
    }
  }

  /** It is not repeated after an error, since it may have arrived. */
  async post(path: string, body: string): Promise<void> {
    await this.octokit.request(`POST /repos/${path}`, { body, request: { retries: 0 } }).catch((error: unknown) => {
      throw this.explain(error, path);
    });
  }

  private async fetch(url: string, init: RequestInit, waits: number = 0, redirects: number = 0): Promise<Response> {
    // The address of a next page or a redirect comes from the answer, and would be sent the token or the comment.
    if (new URL(url).origin !== this.access.api.origin) throw new Error("it leads to another host");
    const deadline = AbortSignal.timeout(LIMITS.githubRequestSec * 1000);
    // Node collects a timeout that only `any` refers to, and it then never fires.
    deadline.addEventListener("abort", () => {});
    const signal = AbortSignal.any([this.call.signal, deadline]);
    const options = { ...(init as object), signal, redirect: "manual", dispatcher: this.dispatcher } as const;
    const response = (await fetchWith(url, options)) as unknown as Response;
    const location = REDIRECTS.includes(response.status) && response.headers.get("location");
    if (location) {
      await response.body?.cancel();
      if (redirects >= MAX_REDIRECTS) throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
      return this.fetch(new URL(location, url).href, init, waits, redirects + 1);
    }
    // The plugin knows a limit only by GitHub's own words and headers, which a proxy does not send.
    const seconds = Number(response.headers.get("retry-after") ?? Number.NaN);
    if (response.status !== 429 || !(seconds >= 0) || !(await this.waitOut(seconds, waits))) return response;
    return this.fetch(url, init, waits + 1, redirects);
  }

  private async waitOut(seconds: number, waits: number): Promise<boolean> {
    const { signal } = this.call;
    if (!this.limitedUntil && seconds <= LIMITS.githubWaitSec && waits < MAX_WAITS) {
      this.call.progress({ kind: "waiting", message: `${seconds} s, for GitHub's rate limit to end` });
      return sleep(seconds * 1000, true, { signal }).catch(() => false);
    }
    this.limitedUntil = new Date((Math.floor(Date.now() / 1000) + seconds) * 1000);
    return false;
  }

  private explain(error: unknown, path: string): unknown {
    if (this.call.signal.aborted) return this.call.signal.reason;
    const { api, host, token } = this.access;
    const { status = 500 } = error as { status?: number };
    const said = oneLine(token ? messageOf(error).replaceAll(token, "[REDACTED]") : messageOf(error), 300);
    const [first, second] = tokenVariablesOf(host);
    const logIn = token
      ? `Check the token in ${first}, ${second} or gh.`
      : `Set ${first}, or run: gh auth login --hostname ${host}`;
    if (this.limitedUntil || status === 429) {
      const end = this.limitedUntil ? ` until ${this.limitedUntil.toISOString()}` : "";
      const hint = `Try again later.${token ? "" : ` A token has a higher limit. ${logIn}`}`;
      return new UserError("github_unavailable", `GitHub's rate limit is used up${end}`, hint);
    }
    if (status === 401)
      return new UserError(
        "github_unavailable",
        `GitHub ${token ? "does not accept the token" : "wants a token"} (401)`,
        logIn,
      );
    if (status === 404)
      return new UserError(
        "not_found",
        `GitHub has no ${path}, or does not show it to you (404)`,
        `Check the name. A private repository needs a token that can read it. ${logIn}`,
      );
    if (status < 500) return new UserError("github_refused", `GitHub refused ${path} (${status}): ${said}`, logIn);
    return new UserError(
      "github_unavailable",
      `no usable answer from ${api.origin}: ${said}`,
      "Check the network, HTTPS_PROXY and GITHUB_API_URL, and try again.",
    );
  }
}
