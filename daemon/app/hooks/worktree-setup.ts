// What a hook does about a linked worktree's packages: it starts the setup command, and notes who removes them.
import { UserError } from "../../../shared/errors";
import type { HookAnswer, HookEvent } from "../../../shared/protocol/hooks";
import { adviseOnSetup } from "../../proof/setup/advice";
import { isInLinkedWorktree } from "../../proof/setup/installed";
import { findDueSetup, findObstacle, noteInstallation } from "../../proof/setup/setup";
import { SETUP_RUN_FACT } from "../../state/context/setup-facts";
import { spawnDetached } from "./detached-audit";
import type { Hook } from "./hook";

const BETWEEN_TURNS: HookEvent["kind"][] = ["start", "prompt"];

/** Call it before the event is answered. If it fails, the next event or audit does the same. */
export async function tendWorktree(hook: Hook, { kind }: HookEvent): Promise<void> {
  const { services, agent, parent } = hook;
  if (!isInLinkedWorktree(services)) return;
  await unlessRefused(hook, async () => {
    const run = services.ledger.state().get(SETUP_RUN_FACT)?.data;
    const isBetweenTurns = BETWEEN_TURNS.includes(kind) && parent === undefined;
    // An installation deletes the folder first.
    if (run?.state !== "running" && (isBetweenTurns || kind === "shell" || kind === "stop"))
      await noteInstallation(services, isBetweenTurns ? null : (parent ?? agent));
    if (kind !== "end" && (!run || kind === "start")) await startSetup(hook);
  });
}

/** Adds what the agent and the person have not heard about the setup command. Each state is told once. */
export async function addSetupNews(hook: Hook, answer: HookAnswer): Promise<HookAnswer> {
  const { ledger, workspace } = hook.services;
  if (!hook.canTell || answer.refusal !== undefined || !isInLinkedWorktree(hook.services)) return answer;
  const isNews = ({ state, isTold }: { state: string; isTold?: boolean }): boolean => state !== "done" && !isTold;
  const told = await unlessRefused(hook, async () => {
    if (!isNews(ledger.state().get(SETUP_RUN_FACT)?.data ?? { state: "done" })) return undefined;
    return ledger.write(({ state, append }) => {
      const run = state.get(SETUP_RUN_FACT)?.data;
      if (!run || !isNews(run)) return undefined;
      append({ type: "setup.told", actor: "supervisor", data: { ...run, isTold: true }, sets: SETUP_RUN_FACT });
      return run;
    });
  });
  const news = adviseOnSetup(workspace.root, told);
  const add = (text: string | undefined): string | undefined => [text, news].filter(Boolean).join("\n") || undefined;
  return {
    ...answer,
    context: add(answer.context),
    warning: told?.state === "running" ? answer.warning : add(answer.warning),
  };
}

async function startSetup(hook: Hook): Promise<void> {
  const { services, call } = hook;
  const seenSeq = services.ledger.state().get(SETUP_RUN_FACT)?.seq;
  const sealed = findDueSetup(services);
  if (!sealed) return;
  const start = (): void =>
    void spawnDetached(hook, ["worktrees", "setup", "--wait"])
      .on("error", () => {})
      .stdout.destroy();
  // Whatever an earlier conversation left is taken up again, under the lease.
  if (seenSeq !== undefined) return start();
  const data = (await findObstacle(call, sealed)) ?? { state: "running", command: sealed.command };
  const isFirst = await services.ledger.write(({ state, append }) => {
    if (state.get(SETUP_RUN_FACT)) return false;
    append({ type: `setup.${data.state}`, actor: "supervisor", data, sets: SETUP_RUN_FACT });
    return true;
  });
  if (isFirst && data.state === "running") start();
}

/** The agent's event matters more than this. */
function unlessRefused<T>({ services }: Hook, work: () => Promise<T>): Promise<T | undefined> {
  return work().catch((error: unknown) => {
    if (!(error instanceof UserError)) throw error;
    services.log.warn({ err: error }, "worktree not set up");
    return undefined;
  });
}
