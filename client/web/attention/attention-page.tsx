import type { ReactNode } from "react";
import { Link } from "wouter";
import type { Attention } from "../../../shared/protocol/operator";
import { plural } from "../../../shared/text";
import { describeLostFiles } from "../../wording/activity";
import { isWaiting } from "../../wording/agents";
import { useResource } from "../api/resource";
import { IssueList } from "../issues/issue-list";
import { PlanList } from "../plans/plan-list";
import { Verdict } from "../proof/verdict";
import { useStepKeys } from "../ui/keys";
import { Page } from "../ui/page";
import { Empty, Notice, Pending, Section } from "../ui/parts";
import { Time } from "../ui/time";
import { Agents, BlockedAgents } from "./agents";
import { Breaches } from "./breaches";
import { FlakyTests, TestChanges } from "./test-changes";
import { TroubledWorktrees, Worktrees } from "./worktrees";

export function AttentionPage(): ReactNode {
  const { data, error } = useResource<Attention>("/api/attention");
  useStepKeys("a.item");
  const count = data ? countNeeds(data) : 0;
  return (
    <Page title="Attention">
      <header className="page-head">
        <h1>Attention</h1>
        {count > 0 && (
          <p className="faint">
            {plural(count, "thing")} {count === 1 ? "needs" : "need"} you now.
          </p>
        )}
      </header>
      {(error || !data) && <Pending error={error} />}
      {data?.paused_until && (
        <Notice tone="warn" title="Supervision is paused">
          The hooks allow everything until the pause ends, <Time at={data.paused_until} />.
        </Notice>
      )}
      {data && (
        <div className="columns">
          <div className="sections">
            {count === 0 && (
              <Section title="For you">
                <div className="card">
                  <Empty icon="passed" title="Nothing needs you">
                    Plans to decide, runs and issues that wait, blocked agents, breaches and test changes appear here as
                    they happen.
                  </Empty>
                </div>
              </Section>
            )}
            {data.lost_files > 0 && (
              <Notice
                tone="bad"
                title={describeLostFiles(data.lost_files)}
                actions={<Link href="/activity">See it, and restore it</Link>}
              />
            )}
            <TroubledWorktrees troubled={data.troubled_worktrees} />
            {data.plans.length > 0 && (
              <Section title="Plans to decide" count={data.plans.length}>
                <PlanList plans={data.plans} />
              </Section>
            )}
            {data.runs.length > 0 && (
              <Section title="Runs that wait for you" count={data.runs.length}>
                <PlanList plans={data.runs} />
              </Section>
            )}
            {data.issues.length > 0 && (
              <Section title="Issues that wait for you" count={data.issues.length}>
                <IssueList issues={data.issues} />
              </Section>
            )}
            <BlockedAgents blocked={data.blocked} agents={data.agents} />
            <Breaches breaches={data.breaches} />
            <TestChanges changes={data.test_changes} />
          </div>
          <div className="sections">
            <Section title={data.troubled_worktrees ? "Verdict of this checkout" : "Verdict"}>
              <Verdict
                outcome={data.verdict.outcome}
                reasons={data.verdict.reasons}
                reasonCount={data.verdict.reason_count}
              />
            </Section>
            {data.troubled_worktrees && <Worktrees />}
            <Agents agents={data.agents} />
            <FlakyTests flaky={data.flaky} />
          </div>
        </div>
      )}
    </Page>
  );
}

export function countNeeds(attention: Attention): number {
  const { plans, runs, issues, blocked, breaches, test_changes, agents, lost_files } = attention;
  const [waiting, troubled] = [agents.filter(isWaiting), attention.troubled_worktrees ?? []];
  const lists = [plans, runs, issues, blocked, waiting, breaches, test_changes, troubled];
  return lists.reduce((sum, { length }) => sum + length, Math.min(lost_files, 1));
}
