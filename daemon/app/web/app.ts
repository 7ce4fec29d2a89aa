import { readFile } from "node:fs/promises";
import { type Context, Hono } from "hono";
import { streamSSE } from "hono/streaming";
import { getMimeType } from "hono/utils/mime";
import { type ErrorCode, hasCode, toErrorData, UserError } from "../../../shared/errors";
import { packagePath } from "../../../shared/installation";
import { LIMITS } from "../../../shared/limits";
import { isFields, tryJson } from "../../../shared/loose";
import type { MethodName } from "../../../shared/protocol/methods";
import type { Services } from "../../state/context/services";
import { IMAGE_TYPES } from "../../workflow/review/bundle/bundle";
import { FRAME_POLICY, requireAccess } from "./access";
import { sendChanges } from "./changes";
import { findImage } from "./other-worktrees";
import { ROUTES, type Route } from "./routes";

const STATUS_BY_ERROR: Partial<Record<ErrorCode, 404 | 409 | 413 | 500 | 503>> = {
  not_found: 404,
  no_plan: 404,
  no_run: 404,
  wrong_status: 409,
  stale_revision: 409,
  unanswered: 409,
  changed_meanwhile: 409,
  merge_conflict: 409,
  limit_exceeded: 413,
  internal: 500,
  ledger_damaged: 503,
  state_unavailable: 503,
  daemon_stopping: 503,
};

export interface Backend {
  services: Services;
  token: string;
  port(): number;
  /** Calls a method as the operator. */
  call(method: MethodName, params: unknown): Promise<unknown>;
}

export function createApp(backend: Backend): Hono {
  const { services } = backend;
  const app = new Hono();
  app.use(requireAccess(backend.token, backend.port));
  app.onError((error, context) => sendError(context, error));

  app.get("/api/events", (context) => streamSSE(context, (stream) => sendChanges(services, stream)));
  for (const route of ROUTES) app.on(route.verb, route.path, (context) => answerRoute(backend, route, context));
  for (const { path } of ROUTES)
    app.all(path, (context) =>
      context.json({ error: `${context.req.method} is not allowed here`, code: "bad_usage" }, 405),
    );
  app.all("/api/*", () => throwNotFound("route"));

  app.get("/plan-images/:file", (context) => {
    const [, hash = "", type = ""] = /^([0-9a-f]{64})\.(\w+)$/.exec(context.req.param("file")) ?? [];
    const bytes = Object.hasOwn(IMAGE_TYPES, type) && findImage(services, hash);
    if (!bytes) return throwNotFound("image");
    return context.body(new Uint8Array(bytes), 200, {
      "Content-Type": IMAGE_TYPES[type as keyof typeof IMAGE_TYPES],
      "Content-Security-Policy": "default-src 'none'; sandbox",
      "Cache-Control": "private, max-age=31536000, immutable",
    });
  });
  app.get("/assets/:file{[\\w-][\\w.-]*}", (context) => sendFile(context, `assets/${context.req.param("file")}`));
  app.get("/assets/*", () => throwNotFound("file"));
  app.get("/frame.html", (context) => sendFile(context, "frame.html", { "Content-Security-Policy": FRAME_POLICY }));
  app.get("*", (context) => sendFile(context, "index.html"));
  return app;
}

async function answerRoute(
  { call }: Backend,
  { verb, method, query = {}, fixed, status }: Route,
  context: Context,
): Promise<Response> {
  const body = verb === "GET" ? {} : parseBody(await readBody(context));
  const parts = context.req.param();
  const asked = Object.entries(query).flatMap(([name, convert]) => {
    const text = context.req.query(name);
    return text === undefined ? [] : [[name, convert(text)]];
  });
  const result = await call(method, { ...body, ...Object.fromEntries(asked), ...parts, ...fixed });
  // A task is known only by its plans.
  if (parts.task !== undefined && Array.isArray(result) && result.length === 0) return throwNotFound("task");
  return context.json(result as object, status ?? 200);
}

async function readBody({ req }: Context): Promise<string> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of req.raw.body ?? []) {
    size += chunk.length;
    if (size > LIMITS.frameBytes)
      throw new UserError("limit_exceeded", `a request may have at most ${LIMITS.frameBytes} bytes`, "Send less.");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}

function parseBody(text: string): object {
  const body = tryJson(text || "{}");
  if (isFields(body)) return body;
  throw new UserError("bad_usage", "the body must be a JSON object", "See docs/reference/web-api.md.");
}

async function sendFile(context: Context, file: string, headers: Record<string, string> = {}): Promise<Response> {
  const bytes = await readFile(packagePath("dist", "web", file)).catch((error) => {
    if (hasCode(error, "ENOENT", "ENAMETOOLONG")) return throwNotFound("file");
    throw error;
  });
  const type = getMimeType(file) ?? "application/octet-stream";
  return context.body(new Uint8Array(bytes), 200, { "Content-Type": type, ...headers });
}

function throwNotFound(what: string): never {
  throw new UserError("not_found", `there is no such ${what}`);
}

function sendError(context: Context, cause: unknown): Response {
  const { code, message, hint, problems } = toErrorData(cause);
  return context.json({ error: message, code, hint, problems }, STATUS_BY_ERROR[code] ?? 400);
}
