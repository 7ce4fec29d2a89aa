import * as z from "zod";
import type { AutomationProfile } from "../choices";
import { LIMITS } from "../limits";
import { nameSchema, nonBlank } from "../schemas/common";
import { flag, path, returns } from "./method";
import type { Warned } from "./results";
import type { ActorRole, ArgumentValue } from "./runs";

export interface ActionArgument {
  name: string;
  type: "string" | "integer" | "number" | "boolean" | "path" | "url";
  required: boolean;
  default: ArgumentValue | null;
  description: string;
  choices: ArgumentValue[] | null;
  validation_pattern: string | null;
}

export interface ActionSummary {
  name: string;
  description: string;
  state: "available" | "archived" | "invalid";
  /** Null for one that is built in. */
  file: string | null;
  arguments: ActionArgument[];
  /** Why it is invalid. */
  problems: string[];
}

export interface ActionDetail extends ActionSummary, Warned {
  long_description: string;
  definition_of_done: string;
  actors: Record<ActorRole, string | null>;
  automation_profile: AutomationProfile | null;
  /** Each check is a line that says what it runs or looks for. */
  invariants: { text: string; enforced: boolean; checks: string[] }[];
  checks: string[];
  project_tests: boolean;
  unguarded: string[];
  must_fail_first: boolean;
  read_only: boolean;
  reusable: boolean;
}

export interface ProjectSummary {
  name: string;
  path: string;
  is_workspace: boolean;
  exists: boolean;
}

const name = nonBlank.max(200);

export const ACTION_METHODS = {
  /** `file` names the source in messages. It is JSON if that ends in .json, and otherwise YAML. */
  "action.create": returns<ActionDetail>()("anyone", {
    source: z.string().max(LIMITS.actionBytes),
    file: path,
    replace: flag,
  }),
  "action.list": returns<ActionSummary[]>()("anyone", { all: flag }),
  "action.show": returns<ActionDetail>()("anyone", { name }),
  "action.archive": returns<ActionDetail>()("anyone", { name, undo: flag }),
  "project.add": returns<ProjectSummary>()("anyone", { name: nameSchema, dir: path }),
  "project.list": returns<ProjectSummary[]>()("anyone", {}),
  "project.remove": returns<ProjectSummary>()("anyone", { name }),
};
