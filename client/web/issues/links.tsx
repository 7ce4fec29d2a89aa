import type { ReactNode } from "react";
import { Link } from "wouter";
import { visible } from "../ui/visible";

export const QUEUE_ADDRESS = "/issues?tab=queue";

export function issueAddress(id: string): string {
  return `/issues/${encodeURIComponent(id)}`;
}

/** The router decodes all but these reserved characters: # $ & + , / : ; = ? @ */
export function fromAddress(part: string): string {
  return part.replace(/%(2[346BCF]|3[ABDF]|40)/gi, decodeURIComponent);
}

export function IssueLink({ id }: { id: string }): ReactNode {
  return <Link href={issueAddress(id)}>{visible(id)}</Link>;
}

export function PlanLink({ id }: { id: string }): ReactNode {
  return <Link href={`/plans/${encodeURIComponent(id)}`}>Plan</Link>;
}
