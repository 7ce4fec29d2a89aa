import * as z from "zod";
import { LIMITS } from "../limits";
import { nameSchema } from "../schemas/common";
import type { ActionDetail, ActionSummary, ProjectSummary } from "./actions";
import { flag, id, path, returns } from "./method";

export const ACTION_METHODS = {
  /** `file` names the source in messages. It is JSON if that ends in .json, and otherwise YAML. */
  "action.create": returns<ActionDetail>()("anyone", {
    source: z.string().max(LIMITS.actionBytes),
    file: path,
    replace: flag,
  }),
  "action.list": returns<ActionSummary[]>()("anyone", { all: flag }),
  "action.show": returns<ActionDetail>()("anyone", { name: id }),
  "action.archive": returns<ActionDetail>()("anyone", { name: id, undo: flag }),
  "project.add": returns<ProjectSummary>()("anyone", { name: nameSchema, dir: path }),
  "project.list": returns<ProjectSummary[]>()("anyone", {}),
  "project.remove": returns<ProjectSummary>()("anyone", { name: id }),
};
