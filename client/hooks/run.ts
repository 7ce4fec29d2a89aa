// `plan-auditor hook <host>`. Hosts read a crash in different ways, some as a denial, so it exits 0
// unless its caller has another installation to try, or it is to wake an agent.
import { writeSync } from "node:fs";
import { HOSTS, type Host } from "../../shared/choices";
import { ignoring } from "../../shared/errors";
import type { HookAnswer } from "../../shared/protocol/hooks";
import { HOOK_MARK } from "../../shared/text";
import type { HookInput } from "./adapter";
import { mayWarnIn, type Placement } from "./covers";
import { adapterFor } from "./hosts";
import { firstText, transcriptOf } from "./hosts/payload";
import { readPayload } from "./read-payload";
import { relay } from "./relay";
import { HAS_FALLBACK, writeLauncher } from "./start/launcher-script";
import { findNodeProblem, probeInstallation } from "./start/probe";
import { WAKE_EVENT } from "./timeouts";
import { markOf } from "./twins/mark";
import { answerUnchecked } from "./unchecked";

interface HookArguments extends Placement {
  host: string | undefined;
  eventName: string | undefined;
  /** The command that runs us will try another installation if we fail. */
  hasFallback: boolean;
}

export async function runHook(words: string[]): Promise<void> {
  const { host: named, eventName, hasFallback, ...placement } = readArguments(words);
  if (words[0] === "--probe") process.exit(await probeInstallation());
  const nodeProblem = findNodeProblem();
  if (nodeProblem && hasFallback) process.exit(1);
  if (!isHost(named)) {
    print(2, `${HOOK_MARK} nothing was checked: the host is one of ${HOSTS.join(", ")}, not ${JSON.stringify(named)}`);
    return;
  }
  const input: HookInput = { payload: {}, eventName, env: process.env };
  if (eventName === WAKE_EVENT) process.exit(await wakeForNews(input, placement).catch(() => 0));
  let answer: HookAnswer;
  try {
    input.payload = readPayload();
    if (nodeProblem) throw nodeProblem;
    const { host, adapter } = adapterFor(named, input);
    const read = adapter.read(input);
    const reading = read && (adapter.recall?.(read, input) ?? read);
    const common = { transcript: transcriptOf(input.payload), mark: markOf(input.payload) };
    answer = reading ? await relay(host, { ...reading, ...common }, placement) : {};
    // A teammate with committed hooks never runs `hooks install`.
    if (reading?.event.kind === "start" && !placement.installedFor) writeLauncher(process.env);
  } catch (error) {
    const folder = firstText(input.payload.cwd, input.payload.directory, process.env.CURSOR_PROJECT_DIR);
    answer = mayWarnIn(folder, placement, process.env) ? answerUnchecked(error) : {};
  }
  const output = adapterFor(named, input).adapter.answer(answer, input);
  if (output) print(1, JSON.stringify(output));
  // Not every host has a place for it in the answer.
  if (answer.warning) print(2, answer.warning);
  // Work that ran out of time must not keep the host waiting, and neither must Node's orderly shutdown.
  process.exit(0);
}

/** Returns the exit code. Only where a person sits does Claude Code leave this hook in the background. */
async function wakeForNews(input: HookInput, placement: Placement): Promise<number> {
  input.payload = readPayload();
  const { host, adapter } = adapterFor("claude", input);
  const reading = host === "claude" && input.env.CLAUDE_CODE_ENTRYPOINT === "cli" ? adapter.read(input) : undefined;
  const news = reading && (await (await import("./wake")).awaitWakingNews(reading, placement));
  if (news) print(2, news);
  return news ? 2 : 0;
}

/** Options that it does not know are passed over: the settings may have been written by a later release. */
function readArguments(words: string[]): HookArguments {
  const options = new Map<string, string | undefined>();
  const positionals: string[] = [];
  for (let index = 0; index < words.length; index++) {
    const word = words[index] ?? "";
    const [, name, value] = /^--([\w-]+)(?:=(.*))?$/s.exec(word) ?? [];
    if (name === undefined) positionals.push(word);
    else options.set(name, value ?? (["dir", "within", "format"].includes(name) ? words[++index] : undefined));
  }
  const [host, ...rest] = positionals;
  const eventName = rest.find((word) => /^[A-Za-z]+$/.test(word));
  const dir = options.get("dir") ?? rest.find((word) => word !== eventName);
  return {
    host,
    eventName,
    dir,
    within: options.get("within"),
    installedFor: isHost(host) && (options.has("installed") || options.has("user")) ? host : undefined,
    isForUser: options.has("user"),
    hasFallback: options.has(HAS_FALLBACK),
  };
}

function isHost(name: string | undefined): name is Host {
  return HOSTS.includes(name as Host);
}

// Setting up process.stdout would take longer than the daemon does to answer.
function print(descriptor: 1 | 2, line: string): void {
  ignoring(["EPIPE", "EBADF", "EAGAIN", "ECONNRESET"], () => writeSync(descriptor, `${line}\n`));
}
