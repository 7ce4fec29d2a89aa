export const EXIT = { ok: 0, failed: 1, refused: 2, unknown: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

const EXIT_BY_ERROR = {
  invalid_plan: EXIT.failed,
  invalid_request: EXIT.failed,
  request_active: EXIT.failed,
  no_plan: EXIT.failed,
  not_found: EXIT.failed,
  not_proven: EXIT.failed,
  invalid_snapshot: EXIT.failed,
  files_held: EXIT.failed,
  key_refused: EXIT.failed,
  start_failed: EXIT.failed,
  merge_conflict: EXIT.failed,
  needs_review: EXIT.failed,
  cancelled: EXIT.failed,
  actor_failed: EXIT.failed,
  actor_limited: EXIT.failed,
  invalid_reply: EXIT.failed,
  github_refused: EXIT.failed,
  github_unavailable: EXIT.failed,

  bad_usage: EXIT.refused,
  bad_frame: EXIT.refused,
  unknown_method: EXIT.refused,
  limit_exceeded: EXIT.refused,
  invalid_settings: EXIT.refused,
  invalid_policy: EXIT.refused,
  invalid_contract: EXIT.refused,
  invalid_bundle: EXIT.refused,
  invalid_answer: EXIT.refused,
  invalid_action: EXIT.refused,
  invalid_issues: EXIT.refused,
  no_actor: EXIT.refused,
  no_run: EXIT.refused,
  wrong_status: EXIT.refused,
  stale_revision: EXIT.refused,
  unanswered: EXIT.refused,
  rollback_unfinished: EXIT.refused,
  migration_needed: EXIT.refused,
  invalid_path: EXIT.refused,
  already_exists: EXIT.refused,
  unknown_agent: EXIT.refused,
  not_sealed: EXIT.refused,
  seal_violated: EXIT.refused,
  operator_only: EXIT.refused,
  passphrase_required: EXIT.refused,
  key_invalid: EXIT.refused,
  key_mismatch: EXIT.refused,
  ledger_damaged: EXIT.refused,
  ledger_too_new: EXIT.refused,
  state_unavailable: EXIT.refused,
  socket_unavailable: EXIT.refused,
  version_mismatch: EXIT.refused,
  daemon_required: EXIT.refused,
  changed_meanwhile: EXIT.refused,

  daemon_stopping: EXIT.unknown,
  daemon_lost: EXIT.unknown,
  daemon_silent: EXIT.unknown,
  interrupted: EXIT.unknown,
  environment_fault: EXIT.unknown,
  scan_failed: EXIT.unknown,
  contents_lost: EXIT.unknown,
  internal: EXIT.unknown,
} as const;

export type ErrorCode = keyof typeof EXIT_BY_ERROR;

/** An error as it crosses the socket or a thread boundary. */
export interface ErrorData {
  code: ErrorCode;
  message: string;
  hint?: string | undefined;
  /** One line per problem, where there are several. */
  problems?: string[] | undefined;
}

/** An expected failure, with its cause and the way past it. Bugs stay plain `Error`. */
export class UserError extends Error {
  override readonly name = "UserError";

  constructor(
    readonly code: ErrorCode,
    message: string,
    readonly hint?: string,
    readonly problems?: string[],
  ) {
    super(message);
  }

  static from({ code, message, hint, problems }: ErrorData): UserError {
    return new UserError(code, message, hint, problems);
  }

  // Each bundle has its own copy of this class, so its name is what identifies it.
  static override [Symbol.hasInstance](value: unknown): boolean {
    return value instanceof Error && value.name === "UserError";
  }
}

export function exitCodeOf(code: ErrorCode): ExitCode {
  return EXIT_BY_ERROR[code] ?? EXIT.unknown;
}

export function toErrorData(error: unknown): ErrorData {
  if (error instanceof UserError) {
    return { code: error.code, message: error.message, hint: error.hint, problems: error.problems };
  }
  if (isDiskFault(error)) {
    const hint = "Free some space on that disk, or make it writable, then try again.";
    return { code: "environment_fault", message: `a disk is full or read-only: ${messageOf(error)}`, hint };
  }
  return { code: "internal", message: `unexpected error: ${messageOf(error)}` };
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a system, SQLite or user error; empty for anything else. */
export function codeOf(error: unknown): string {
  return typeof error === "object" && error !== null && "code" in error ? String(error.code) : "";
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return codes.includes(codeOf(error));
}

/** An error of the operating system, such as ENOENT. */
export function isSystemError(error: unknown): boolean {
  return /^E[A-Z]+$/.test(codeOf(error));
}

export function isDiskFault(error: unknown): boolean {
  return hasCode(error, "ENOSPC", "EDQUOT", "EROFS");
}

/** Runs `action`, and gives undefined if it fails with one of the expected codes. */
export function ignoring<T>(codes: string[], action: () => T): T | undefined {
  try {
    return action();
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}
