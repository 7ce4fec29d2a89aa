// The operator's seal on a command in the settings that runs unattended. It is a fact of its own, so that no plan's
// seal, which an agent can make and a branch can bring, ever holds it.
import { isAbsolute, relative } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { type ParseError, parse } from "jsonc-parser";
import { fieldOf } from "../../../shared/loose";
import type { Warned } from "../../../shared/protocol/results";
import { sha256 } from "../../base/support/digest";
import { SETTINGS_FILE } from "../../rules/contract/settings";
import type { Call } from "../../state/context/call";
import type { SealedCommand } from "../../state/context/outbox";
import type { Services } from "../../state/context/services";
import { listChanges } from "../../state/journal/read";
import { settleJournal } from "../../state/journal/settle";
import { isOperator } from "../../state/operator/authorise";
import type { Fact } from "../../storage/ledger/state";
import { toByteString } from "../../storage/workspace/names";
import { isWrittenHere } from "./origin";

export type SealOccasion = "verify" | "amend";

export interface SealKind<Sealed extends SealedCommand, Shown> {
  /** Its key in the settings, and in a result. */
  setting: "notify" | "setup";
  fact: Fact<Sealed>;
  sealAgain: string;
  /** Undefined if the settings have no such command. */
  draft(call: Call): Sealed | undefined | Promise<Sealed | undefined>;
  /** Whether sealing the draft would add nothing. */
  isSame(draft: Sealed, sealed: Sealed, occasion: SealOccasion): boolean;
  /** Undefined removes the seal. */
  store(services: Services, data: Sealed | undefined): Promise<Shown>;
}

/**
 * Seals the setting along with a plan, if the operator wrote it, and otherwise warns. Only an amendment replaces or
 * removes a sealed command.
 */
export async function withCommandSealed<Result extends Warned, Sealed extends SealedCommand, Shown>(
  call: Call,
  kind: SealKind<Sealed, Shown>,
  result: Result,
  occasion: SealOccasion,
): Promise<Result> {
  const { services } = call;
  const store = async (data: Sealed | undefined): Promise<Result> => ({
    ...result,
    [kind.setting]: await kind.store(services, data),
  });
  const draft = await kind.draft(call);
  if (!draft && occasion === "verify") return result;
  const sealed = services.repository.state().get(kind.fact)?.data;
  // Another worktree may simply lack the setting.
  if (!draft) return sealed?.worktree === findWorktree(services) ? store(undefined) : result;
  if (sealed && kind.isSame(draft, sealed, occasion)) return result;
  const obstacle =
    occasion === "verify" && !(await isOperator(services.ledger, call.caller))
      ? "only the operator seals it"
      : ((await findOtherAuthor(services, kind, draft, sealed)) ??
        (occasion === "verify" && sealed ? "another form of it is sealed" : undefined));
  if (obstacle === undefined) return store(draft);
  const warning = `${SETTINGS_FILE}: the ${kind.setting} command ${JSON.stringify(draft.command)} was not sealed, since ${obstacle}. ${kind.sealAgain}`;
  return { ...result, warnings: [...result.warnings, warning] };
}

export function findWorktree({ workspace, repository }: Services): string | null {
  return repository.workspace.id === workspace.id ? null : workspace.root;
}

/** Says why the operator cannot be taken for the author of what is new. Whoever writes a command chooses its scripts. */
async function findOtherAuthor(
  services: Services,
  { setting, fact }: Pick<SealKind<SealedCommand, unknown>, "setting" | "fact">,
  { command, scripts }: SealedCommand,
  sealed: SealedCommand | undefined,
): Promise<string | undefined> {
  const { root } = services.workspace;
  const isNewCommand = !isDeepStrictEqual(command, sealed?.command);
  const novelties = scripts
    .filter(({ path, sha256 }) => {
      const pinned = sealed?.scripts.find((script) => script.path === path);
      return pinned ? pinned.sha256 !== sha256 : !isNewCommand;
    })
    .map((script) => ({
      path: isAbsolute(script.path) ? relative(root, script.path) : script.path,
      isIt: (content: Buffer) => sha256(content) === script.sha256,
    }));
  if (isNewCommand) novelties.unshift({ path: SETTINGS_FILE, isIt: (content) => maySet(content, setting, command) });
  await settleJournal(services);
  const sinceMs = Date.parse(services.repository.state().get(fact)?.at ?? "") || 0;
  for (const { path, isIt } of novelties) {
    const edit = listChanges(services, { paths: [toByteString(path)] }).findLast(({ atMs }) => atMs > sinceMs);
    if (edit) return `agent ${edit.agent} changed ${path}`;
    if (path.startsWith("../") || !isWrittenHere(root, path, isIt))
      return `${path === SETTINGS_FILE ? "it" : path} came with a clone, a pull or a branch`;
  }
  return undefined;
}

/** Whether these settings have the command, or cannot be read here. */
function maySet(settings: Buffer, setting: string, command: SealedCommand["command"]): boolean {
  const errors: ParseError[] = [];
  return isDeepStrictEqual(fieldOf(parse(settings.toString(), errors), setting), command) || errors.length > 0;
}
