import type { CHANGE_METHODS } from "../../../shared/protocol/change-methods";
import { diffChanges, listChanges, restoreChanges, undoChanges } from "../../workflow/changes/in-repository";
import type { Handlers } from "./types";

export const CHANGE_HANDLERS: Pick<Handlers, keyof typeof CHANGE_METHODS> = {
  "changes.list": listChanges,
  "changes.diff": diffChanges,
  "changes.restore": restoreChanges,
  "changes.undo": undoChanges,
};
