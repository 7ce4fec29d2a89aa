import type {
  Correction,
  DecisionNode,
  DecisionTree,
  ExplainedDecision,
  RunDecision,
} from "../../../shared/protocol/runs";
import { oneLine, plural } from "../../../shared/text";
import { type Block, toned } from "../view";
import { fields, hanging, quoted, section } from "./parts";
import { outcomeView } from "./runs";

const LINE_LENGTH = 100;

interface Branch {
  decision: DecisionNode;
  /** The lines that lead to it. */
  twig: string;
}

export function treeView({ plan_id, tree, summary }: DecisionTree, isTable: boolean): Block[] {
  const branches = flatten(tree, "", "");
  const inOrder = branches.map(({ decision }) => decision).sort((a, b) => a.sequence - b.sequence);
  const superseded = summary.superseded > 0 ? `, ${summary.superseded} superseded` : "";
  return [
    `Plan ${plan_id}: ${plural(summary.decisions, "decision")}${superseded}`,
    ...(isTable ? [treeTable(branches)] : branches.map(branchLine)),
    ...section("Decision IDs (for correction)", inOrder.map(idLine)),
  ];
}

export function explanationView(decision: ExplainedDecision): Block[] {
  const { alternatives, rationale, actor_reasoning, context_snapshot: context } = decision;
  const snapshot = context && [
    ...fields({ Hash: context.hash, Actor: context.actor }),
    ...Object.entries(context.checkpoints).map(([project, checkpoint]) => `Checkpoint of ${project}: ${checkpoint}`),
    ...(context.prompt ? ["Prompt:", ...quoted(context.prompt)] : []),
  ];
  const told = (text: string | undefined): string[] => (text === "" ? ["None was given."] : quoted(text ?? ""));
  return [
    `Decision ${decision.decision_id}: ${oneLine(decision.label, LINE_LENGTH)}`,
    ...fields({
      Plan: decision.plan_id,
      Type: decision.type,
      Phase: decision.phase,
      Step: decision.step,
      Sequence: decision.sequence,
      Parent: decision.parent_decision_id,
      Created: decision.created_at,
      Corrects: decision.corrects_decision_id,
      "Superseded by": decision.superseded_by,
      Question: decision.question,
      Chosen: decision.chosen,
      Confidence: decision.confidence,
      Impact: `${plural(decision.impact.downstream_decisions, "later decision")} would be superseded by a revert`,
    }),
    ...section(
      "Alternatives considered",
      alternatives.flatMap(({ index, description, chosen }) =>
        hanging(`${index}. ${chosen ? "(chosen) " : ""}`, description),
      ),
    ),
    ...section("Rationale", told(rationale)),
    ...section("Actor reasoning", told(actor_reasoning)),
    ...section("Context snapshot", snapshot ?? []),
    "",
    toned("dim", decision.correction_hint),
  ];
}

export function correctionView(correction: Correction): Block[] {
  const { correction_id, decision_id, plan_id, mode, guidance, dry_run, run } = correction;
  if (dry_run) return [...impactView(correction), "", "This was a dry run: nothing was changed."];
  const done = toned("good", `Correction ${correction_id} of decision ${decision_id} is recorded (${mode}).`);
  if (mode === "append") return [done, ...quoted(guidance), ...section("Next", run?.next_steps ?? [])];
  return [
    done,
    `It superseded ${plural(correction.impact.superseded.length, "decision")}. See its effect with: plan-auditor plan diff ${plan_id} --correction ${correction_id}`,
    ...(run ? ["", ...outcomeView(run)] : []),
  ];
}

export function impactView({ decision_id, plan_id, mode, guidance, impact }: Correction): Block[] {
  const { superseded, kept, steps, files, restarts_at } = impact;
  return [
    `Correcting decision ${decision_id} of plan ${plan_id} (${mode})`,
    ...fields({
      Guidance: guidance,
      "Decisions superseded": superseded.length,
      "Decisions kept": kept,
      "Restarts at": restarts_at ?? "nothing runs again",
      "Steps that run again": steps.join(", "),
    }),
    ...section("Superseded", superseded.map(idLine)),
    ...section("Files rolled back", files),
  ];
}

function flatten(decision: DecisionNode, twig: string, stem: string): Branch[] {
  const below = decision.children.flatMap((child, at, { length }) =>
    at === length - 1 ? flatten(child, `${stem}└── `, `${stem}    `) : flatten(child, `${stem}├── `, `${stem}│   `),
  );
  return [{ decision, twig }, ...below];
}

function branchLine({ decision, twig }: Branch): Block {
  const notes = [decision.type, marks(decision)].filter(Boolean).join(", ");
  return { text: `${twig}${idLine(decision)} (${notes})`, tone: decision.superseded_by ? "dim" : undefined };
}

function treeTable(branches: Branch[]): Block {
  const sequences = new Map(branches.map(({ decision }) => [decision.decision_id, String(decision.sequence)]));
  const rows = branches.map(({ decision }) => [
    decision.decision_id,
    String(decision.sequence),
    sequences.get(decision.parent_decision_id ?? "") ?? "-",
    decision.type,
    [marks(decision), oneLine(decision.chosen, LINE_LENGTH)].filter(Boolean).join(": "),
  ]);
  return { head: ["ID", "#", "PARENT", "TYPE", "CHOSEN"], rows, keepsFirstColumn: true, foldsLastColumn: true };
}

function marks({ is_correction, superseded_by }: RunDecision): string {
  return [is_correction && "correction", superseded_by && "superseded"].filter(Boolean).join(", ");
}

function idLine({ decision_id, label }: Pick<RunDecision, "decision_id" | "label">): string {
  return `${decision_id}  ${oneLine(label, LINE_LENGTH)}`;
}
