import type { ReactNode } from "react";
import { Link } from "wouter";
import type { BriefIssue } from "../../../shared/protocol/issues";
import { nameSome, plural } from "../../../shared/text";
import { describeIssue } from "../../wording/issues";
import { issueAddress } from "../addresses";
import { Icon } from "../ui/icon";
import { useFirst } from "../ui/more";
import { Badge } from "../ui/parts";
import { visible } from "../ui/visible";

export function IssueList({ issues }: { issues: BriefIssue[] }): ReactNode {
  const [shown, more] = useFirst(issues);
  return (
    <ul className="card">
      {shown.map((issue) => (
        <li key={issue.id}>
          <IssueRow issue={issue} />
        </li>
      ))}
      {more && <li>{more}</li>}
    </ul>
  );
}

function IssueRow({ issue }: { issue: BriefIssue }): ReactNode {
  const { id, title, priority, tags, solution_count, failure_count } = issue;
  const [words, tone] = describeIssue(issue);
  return (
    <Link className="item line plan-row" href={issueAddress(id)}>
      <Icon name="issue" />
      <div className="grow">
        <h3>{visible(title)}</h3>
        <div className="meta">
          <span>{visible(id)}</span>
          <span>priority {priority}</span>
          {solution_count > 0 && <span>{plural(solution_count, "solution")}</span>}
          {failure_count > 0 && <span>{plural(failure_count, "failure")}</span>}
          {tags.length > 0 && <span>{visible(nameSome(tags))}</span>}
        </div>
      </div>
      <div className="actions">
        <Badge tone={tone}>{words}</Badge>
      </div>
    </Link>
  );
}
