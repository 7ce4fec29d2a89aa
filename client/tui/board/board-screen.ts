import { basename } from "node:path";
import type { BriefIssue } from "../../../shared/protocol/issues";
import type { Attention } from "../../../shared/protocol/operator";
import type { PlanSummary } from "../../../shared/protocol/review";
import { plural } from "../../../shared/text";
import { TONE_BY_OUTCOME } from "../../cli/views/verdict";
import { ActivityScreen } from "../activity/activity-screen";
import type { Size } from "../display";
import { BacklogScreen, listIssues } from "../issues/backlog-screen";
import type { Key } from "../keyboard";
import { GUTTER, Pager } from "../pager";
import { QueueScreen } from "../plans/queue-screen";
import type { KeyHint, Screen } from "../screen";
import type { Session } from "../session";
import { InboxScreen } from "../tests/inbox-screen";
import { dim, joinWithDots, type Line } from "../text/line";
import { renderBoard } from "./board-lines";

export class BoardScreen implements Screen {
  private readonly pager = new Pager();
  private known: { attention: Attention; plans: PlanSummary[]; issues: BriefIssue[] } | undefined;

  constructor(private readonly session: Session) {}

  title(): string {
    return `plan-auditor · ${basename(this.session.client.workspace.root)}`;
  }

  status(): Line {
    if (!this.known) return [dim("Loading…")];
    const { verdict, agents, plans, paused_until, troubled_worktrees: troubled = [] } = this.known.attention;
    return joinWithDots(
      { text: `verdict: ${verdict.outcome}`, tone: TONE_BY_OUTCOME[verdict.outcome], bold: true },
      troubled.length > 0 && { text: `${plural(troubled.length, "other worktree")} failing`, tone: "bad" },
      paused_until !== null && { text: "hooks paused", tone: "warn" },
      plans.length > 0 && { text: `${plural(plans.length, "plan")} to decide`, tone: "warn" },
      dim(plural(agents.length, "agent")),
      dim(verdict.mode),
    );
  }

  hints(): KeyHint[] {
    return [
      ["A", "activity"],
      ["P", "plan queue"],
      ["T", "test changes"],
      ["I", "backlog"],
      ["j/k", "scroll"],
      ["Space/b", "page"],
      ["q", "quit"],
    ];
  }

  position(): string {
    return this.pager.position;
  }

  lines({ width, height }: Size): Line[] {
    if (!this.known) return [];
    const lines = renderBoard(this.known.attention, this.known.plans, this.known.issues, width - GUTTER);
    this.pager.setParts([{ id: "board", lines }]);
    return this.pager.lines(height, false);
  }

  async press(key: Key): Promise<void> {
    if (key.name === "q") this.session.quit();
    else if (key.name === "A") this.session.open(await ActivityScreen.load(this.session));
    else if (key.name === "P") this.session.open(await QueueScreen.load(this.session));
    else if (key.name === "T") this.session.open(await InboxScreen.load(this.session));
    else if (key.name === "I") this.session.open(await BacklogScreen.load(this.session));
    else this.pager.press(key);
  }

  async refresh(): Promise<void> {
    const attention = await this.session.call("attention", {});
    const plans = await this.session.call("plan.list", {});
    this.known = { attention, plans, issues: await listIssues(this.session) };
  }
}
