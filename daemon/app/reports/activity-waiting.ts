// What waits for the person, each as one line and the command to go on with. It reads nothing.
import { describeLoss } from "../../../shared/describe-loss";
import { describeLostCommits, describeTrouble } from "../../../shared/describe-place";
import type { TimelineEntry, WaitingItem } from "../../../shared/protocol/activity";
import type { LostCommits } from "../../../shared/protocol/changes";
import type { Attention } from "../../../shared/protocol/operator";
import type { Place } from "../../../shared/schemas/doctor";
import { oneLine, quoteCommand } from "../../../shared/text";

const MAX_TEXT = 500;

/** The most urgent come first. Commits wait only if they were never on a branch, since a merged one is often deleted. */
export function listWaiting(
  attention: Attention,
  timeline: TimelineEntry[],
  { commits, places }: { commits: LostCommits[]; places: Place[] },
): WaitingItem[] {
  const { test_changes, plans, runs, issues, blocked, breaches, troubled_worktrees = [] } = attention;
  const losses = timeline.filter((entry) => entry.kind === "loss").filter(({ state }) => state === "lost");
  return [
    ...losses.map((loss) => ({
      ...toItem("loss", loss.agent, describeLoss(loss), [], loss.worktree),
      command: loss.restore,
    })),
    ...commits
      .filter(({ worktree }) => worktree.branch === null)
      .map((lost) => ({
        ...toItem("commits", null, describeLostCommits(lost), [], lost.worktree),
        command: lost.restore,
      })),
    ...troubled_worktrees.map((trouble) =>
      toItem("worktree", trouble.sent_back[0] ?? null, describeTrouble(trouble), ["status"], trouble.worktree),
    ),
    ...test_changes
      .filter(({ status }) => status === "open")
      .map(({ id, agent, file, summary, workspace }) => ({
        ...toItem("test_change", agent, `${file}: ${summary}`, ["tests", "diff", id]),
        worktree: places.find(({ path }) => path === workspace),
      })),
    ...plans.map(({ plan_id, name, agent, title, worktree }) =>
      toItem("plan", agent, title, ["plan", "show", "--plan", plan_id ?? name], worktree),
    ),
    ...blocked.map(({ agent, plan, reason, worktree }) =>
      toItem(
        "gave_up",
        agent,
        `${agent ?? "An agent"}, on plan ${plan}: ${reason}`,
        ["status", "--plan", plan],
        worktree,
      ),
    ),
    ...runs.map(({ plan_id, name, agent, title, worktree }) =>
      toItem("run", agent, title, ["plan", "status", plan_id ?? name], worktree),
    ),
    ...issues.map(({ id, title }) => toItem("issue", null, title, ["issue", "status", id])),
    ...breaches.map(({ accessor_agent: by, path, owner_agent: owner, worktree }) => ({
      ...toItem("breach", by, `${by} changed ${path} while ${owner} held it`, ["agents", "acknowledge"]),
      worktree,
    })),
  ];
}

/** The command is to run in `worktree`. */
function toItem(
  kind: WaitingItem["kind"],
  agent: string | null,
  text: string,
  words: string[],
  worktree?: Place,
): WaitingItem {
  const elsewhere = worktree?.is_here === false ? ["--dir", worktree.path] : [];
  const command = quoteCommand(["plan-auditor", ...words, ...elsewhere]);
  return { kind, agent, text: oneLine(text, MAX_TEXT), command, worktree };
}
