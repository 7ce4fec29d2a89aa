// Takes one event to each workspace that it concerns, and joins their answers.
import type { Host } from "../../shared/choices";
import type { HookAnswer, HookEvent } from "../../shared/protocol/hooks";
import { HOOK_MARK, quoteCommand } from "../../shared/text";
import type { Reading } from "./adapter";
import { askWorkspace, mergeAnswers } from "./ask";
import { Conversation } from "./conversation";
import type { Placement } from "./covers";
import { nameCommand, routeEvent } from "./route";
import { answerUnchecked } from "./unchecked";
import { Workspaces } from "./workspaces";

/** An agent that works elsewhere is still alive in the workspaces where it holds files. */
const RENEW_EVERY_MS = 20_000;

export async function relay(host: Host, reading: Reading, placement: Placement): Promise<HookAnswer> {
  const { env } = process;
  if (env.PLAN_AUDITOR_ROLE && reading.event.kind === "start") return {};
  const conversation = new Conversation(reading.session, env);
  const remembered = conversation.home;
  const workspaces = new Workspaces(reading, placement, remembered, env);
  if (workspaces.home !== undefined && workspaces.home !== remembered) conversation.home = workspaces.home;
  return new Relay(host, reading, workspaces, conversation).run();
}

class Relay {
  private readonly told: string[] = [];

  constructor(
    private readonly host: Host,
    private readonly reading: Reading,
    private readonly workspaces: Workspaces,
    private readonly conversation: Conversation,
  ) {}

  async run(): Promise<HookAnswer> {
    const { reading, workspaces, conversation } = this;
    const { event } = reading;
    const routed = routeEvent(reading, workspaces, conversation).filter((root) => workspaces.isCovered(root));
    // It grows while it is gone through: a workspace says which others a command reaches.
    const roots = new Set(routed);
    let merged: HookAnswer = {};
    for (const root of roots) {
      const isUnseen = event.kind === "shell" && event.phase !== "before" && !routed.includes(root);
      const { reaches = [], ...answer } = await this.visit(root, isUnseen ? { ...event, isUnseen } : event);
      merged = mergeAnswers(merged, this.sayWhere(root, answer));
      // Every workspace hears of a stop, so that each knows that the turn goes on.
      const isDenied = answer.refusal !== undefined && answer.question === undefined;
      if (isDenied && event.kind !== "stop") return this.withdraw(merged);
      for (const other of reaches) if (workspaces.isCovered(other)) roots.add(other);
    }
    if (roots.size > 0) await this.keepNotes([...roots]);
    return merged;
  }

  private async visit(root: string, event: HookEvent): Promise<HookAnswer> {
    const { reading, conversation } = this;
    const { subagent } = reading;
    const isFirst = event.kind !== "end" && conversation.noteVisit({ root, subagent });
    const isNewHere = isFirst && root !== this.workspaces.home;
    const turn = isNewHere && event.kind !== "prompt" && subagent === undefined ? conversation.turn : undefined;
    // Without the turn's id, the workspace would take a message that steers this turn for the start of the next.
    if (turn !== undefined) await this.tell(root, { kind: "prompt", text: "", turn }, undefined);
    const isFollowing = this.told.push(root) > 1;
    return askWorkspace(root, this.host, { ...reading, event }, { isNewHere, isFollowing }).catch(answerUnchecked);
  }

  /** Sends an event whose answer nobody reads. */
  private async tell(root: string, event: HookEvent, subagent: string | undefined): Promise<void> {
    await askWorkspace(root, this.host, { ...this.reading, event, subagent, canTell: false }).catch(answerUnchecked);
  }

  /** A tool that one workspace denies never ends, so those that allowed it are told. Their news is not lost. */
  private async withdraw({ refusal, context, warning }: HookAnswer): Promise<HookAnswer> {
    const { event, subagent } = this.reading;
    if ("phase" in event)
      for (const root of this.told.slice(0, -1)) await this.tell(root, { ...event, phase: "failed" }, subagent);
    return this.told.length > 1
      ? { refusal: [refusal, context].join("\n").trim(), warning }
      : { refusal, context, warning };
  }

  private async keepNotes(roots: string[]): Promise<void> {
    const { reading, workspaces, conversation } = this;
    const { event, subagent } = reading;
    if (event.kind === "end" && subagent === undefined) conversation.end();
    if (event.kind === "prompt" && event.turn !== undefined && subagent === undefined) conversation.turn = event.turn;
    if (event.kind === "start" && event.resumed) await this.endOldTasks(roots);
    if (!("phase" in event) || event.phase !== "before") return;
    const isOnlyHome = roots.length === 1 && roots[0] === workspaces.home;
    if (event.kind === "shell" && !isOnlyHome) conversation.openCommand(nameCommand(reading, event), roots);
    for (const visit of conversation.listVisits(roots)) {
      if (visit.subagent === subagent && workspaces.isCovered(visit.root) && conversation.isDue(visit, RENEW_EVERY_MS))
        await this.tell(visit.root, { kind: "activity" }, subagent);
    }
  }

  /** The subagents of a conversation that is resumed are gone, wherever they worked. */
  private async endOldTasks(told: string[]): Promise<void> {
    const roots = new Set(this.conversation.listVisits().map(({ root }) => root));
    for (const root of roots)
      if (!told.includes(root) && this.workspaces.isCovered(root)) await this.tell(root, this.reading.event, undefined);
  }

  /** Paths and commands in an answer mean the workspace that gave it, which need not be where the agent is. */
  private sayWhere(root: string, answer: HookAnswer): HookAnswer {
    const { reading, workspaces } = this;
    if (!Object.values(answer).some(Boolean)) return answer;
    const [here = workspaces.home] = workspaces.listHolders(reading.cwd);
    const mark = (text: string | undefined, isElsewhere: boolean): string | undefined =>
      isElsewhere ? text?.replace(`${HOOK_MARK} `, () => `${HOOK_MARK} In ${root}: `) : text;
    const isStopElsewhere = root !== here && reading.event.kind === "stop" && answer.refusal !== undefined;
    const howTo = `That work is yours, or your subagent's. Mend it there, and run our commands there: ${quoteCommand(["cd", root])}`;
    return {
      ...answer,
      refusal: mark(isStopElsewhere ? `${answer.refusal}\n${howTo}` : answer.refusal, root !== here),
      question: mark(answer.question, root !== here),
      context: mark(answer.context, root !== here),
      warning: mark(answer.warning, root !== workspaces.home),
    };
  }
}
