import type { ActionArgument, ActionDetail, ActionSummary, ProjectSummary } from "../../../shared/protocol/actions";
import { oneLine } from "../../../shared/text";
import { type Block, indented, toned } from "../view";
import { fields, hanging, quoted, section } from "./parts";

export function actionListView(actions: ActionSummary[]): Block[] {
  const rows = actions.map(({ name, state, description, ...action }) => [
    name,
    state,
    action.arguments.map((argument) => (isNeeded(argument) ? argument.name : `[${argument.name}]`)).join(" "),
    oneLine(description, 80),
  ]);
  const problems = actions.flatMap((action) => action.problems.map((problem) => toned("bad", problem)));
  return [{ head: ["NAME", "STATE", "ARGUMENTS", "DESCRIPTION"], rows }, ...problems];
}

export function actionView(action: ActionDetail): Block[] {
  const checks = [...action.checks, ...(action.project_tests ? ["each project's own test command"] : [])];
  const invariants = action.invariants.flatMap(({ text, enforced, checks }) => [
    ...hanging(`[${enforced ? "enforced" : "unenforced"}] `, text),
    ...indented(checks),
  ]);
  const terms = [
    action.must_fail_first && "A new test must fail on the code as it was.",
    action.unguarded.length > 0 && `These may change, though they look like tests: ${action.unguarded.join(", ")}`,
    action.read_only && "Its runs are never applied.",
    !action.reusable && "It is archived on its first use.",
  ].filter((term) => term !== false);
  return [
    `${action.name} (${action.state}, ${action.file ?? "built in"})`,
    ...quoted(`${action.description}\n\n${action.long_description}`),
    ...section("Definition of done", quoted(action.definition_of_done)),
    ...section("Arguments", action.arguments.flatMap(argumentLines)),
    ...section("Checks", checks),
    ...section("Invariants", invariants),
    ...section("Actors", fields(action.actors)),
    ...section("Terms", [...fields({ "Automation profile": action.automation_profile }), ...terms]),
    "",
    usage(action),
  ];
}

export function usage(action: ActionSummary): string {
  if (action.state === "archived") return "It is archived, so no plan can be made from it.";
  const args = action.arguments.filter(isNeeded).map(({ name, type }) => ` --arg ${name}=${type.toUpperCase()}`);
  return `Use it with: plan-auditor plan use ${action.name}${args.join("")}`;
}

export function projectListView(projects: ProjectSummary[]): Block[] {
  const rows = projects.map(({ name, path, is_workspace, exists }) => [
    name,
    path,
    is_workspace ? "the workspace" : exists ? "" : "its folder is gone",
  ]);
  return [{ head: ["NAME", "FOLDER", "NOTE"], rows }];
}

function argumentLines(argument: ActionArgument): string[] {
  const { name, type, choices, validation_pattern, description } = argument;
  const need = isNeeded(argument) ? "required" : "optional";
  const facts = [
    type,
    argument.default === null ? need : `by default ${JSON.stringify(argument.default)}`,
    choices && `one of ${choices.join(", ")}`,
    validation_pattern && `matches /${validation_pattern}/`,
  ];
  return [`${name} (${facts.filter(Boolean).join("; ")})`, ...(description ? hanging("  ", description) : [])];
}

function isNeeded(argument: ActionArgument): boolean {
  return argument.required && argument.default === null;
}
