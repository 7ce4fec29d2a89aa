import type { ReactNode } from "react";
import { Link } from "wouter";
import { issueAddress, planAddress } from "../addresses";
import { visible } from "../ui/visible";

export function IssueLink({ id }: { id: string }): ReactNode {
  return <Link href={issueAddress(id)}>{visible(id)}</Link>;
}

export function PlanLink({ id }: { id: string }): ReactNode {
  return <Link href={planAddress(id)}>Plan</Link>;
}
