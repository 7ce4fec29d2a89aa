// Finds which GitHub, which repository and which token to use, all from the caller's environment.
import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { UserError } from "../../../../shared/errors";
import { LIMITS } from "../../../../shared/limits";
import { type Call, getCallerEnvironment } from "../../../state/context/call";
import { readGitLine } from "../../../storage/workspace/git";
import { hostOf, TOKEN_VARIABLES, tokenVariablesOf } from "./github-hosts";

const OWNER_AND_NAME = /^\w[\w.-]{0,59}\/(?!\.+$)[\w.-]{1,100}$/;
/** https://host/owner/name, ssh://git@host:22/owner/name.git, git@host:owner/name.git or host/owner/name */
const ADDRESS = /^(?:\w+:\/\/)?(?:[^@/]+@)?([\w.-]+)(?::\d+)?[:/]([^/:]+\/[^/]+?)(?:\.git)?\/?$/;
const LOOPBACK = ["localhost", "127.0.0.1", "[::1]"];

export interface Access {
  api: URL;
  /** The host's name, as gh spells it. */
  host: string;
  token: string | undefined;
  /** The caller's variables, which may name a proxy. */
  env: Record<string, string>;
}

export async function findAccess(call: Call): Promise<Access> {
  const env = getCallerEnvironment(call);
  const api = parseApiUrl(env);
  const host = hostOf(api);
  const [first, second] = tokenVariablesOf(host);
  const token = (env[first] || env[second] || (await readGhToken(call, host))).trim();
  // Refuse such a token here: the error for a header that cannot be sent would quote it.
  if (/[^!-~]/.test(token))
    throw new UserError(
      "bad_usage",
      "the GitHub token holds a space or a special character",
      `Set ${first} to the token alone.`,
    );
  return { api, host, token: token || undefined, env };
}

export function findRepository(call: Call, given: string | undefined): string {
  const env = getCallerEnvironment(call);
  const named = given ?? (env.GITHUB_REPOSITORY || env.GH_REPO || readRemoteUrl(call.services.workspace.root));
  const hint = "Give it as --repo OWNER/NAME. For GitHub Enterprise, also set GITHUB_API_URL.";
  if (!named) throw new UserError("bad_usage", "no git remote says which GitHub repository this is", hint);
  const [, host, repository = named] = ADDRESS.exec(named) ?? [];
  // An address may hold a password, so it is not quoted.
  if (!OWNER_AND_NAME.test(repository))
    throw new UserError("bad_usage", "the repository is not of the form OWNER/NAME", hint);
  if (host && !env.GITHUB_API_URL && !/(^|\.)github\.com$/i.test(host))
    throw new UserError("bad_usage", `the repository is on ${host}, and not on github.com`, hint);
  return repository.toLowerCase();
}

function parseApiUrl({ GITHUB_API_URL }: Record<string, string>): URL {
  const api = URL.parse(GITHUB_API_URL || "https://api.github.com");
  const isPrivate = api?.protocol === "https:" || (api?.protocol === "http:" && LOOPBACK.includes(api.hostname));
  if (api && isPrivate && !api.username && !api.password) return api;
  throw new UserError(
    "bad_usage",
    "GITHUB_API_URL is not an https address, or holds a password",
    "Set it like https://github.example.com/api/v3, or unset it.",
  );
}

function readRemoteUrl(root: string): string | null {
  const remotes = readGitLine(root, "remote")?.split("\n") ?? [];
  const remote = remotes.includes("origin") ? "origin" : remotes[0];
  return remote ? readGitLine(root, "remote", "get-url", "--", remote) : null;
}

/** Returns gh's token for the host, or "" if gh is not installed or not logged in there. */
function readGhToken(call: Call, host: string): Promise<string> {
  const args = ["auth", "token", "--hostname", host];
  // Some releases of gh answer with GITHUB_TOKEN for any host.
  const env = Object.fromEntries(
    Object.entries(getCallerEnvironment(call)).filter(([name]) => !TOKEN_VARIABLES.includes(name)),
  );
  const options = { env, signal: call.signal, timeout: LIMITS.githubRequestSec * 1000 };
  return promisify(execFile)("gh", args, options).then(
    ({ stdout }) => stdout,
    () => "",
  );
}
