// OpenCode has no command hooks. These payloads come from the plugin that `hooks install` writes.
import type { HookEvent } from "../../../shared/protocol/hooks";
import type { Adapter } from "../adapter";
import { type Fields, firstText, promptEvent } from "./payload";
import { readToolUse, type ToolNames } from "./tools";

export const OPENCODE_TOOLS: ToolNames = {
  edit: ["edit", "write", "multiedit", "apply_patch", "patch"],
  shell: ["bash"],
  read: ["read", "grep", "glob", "list"],
};

const TAKE_CONTEXT = ["start", "prompt", "after"];

export const opencodeAdapter: Adapter = {
  read({ payload, eventName }) {
    const name = firstText(payload.event, eventName);
    if (name === undefined) return undefined;
    const cwd = firstText(payload.directory);
    const tool = { name: payload.tool, input: payload.args, call: payload.call, cwd };
    return {
      ...(name === "before" || name === "after" || name === "failed"
        ? readToolUse(OPENCODE_TOOLS, { ...tool, phase: name })
        : { event: lifeEvent(name, payload), cwd }),
      session: firstText(payload.session) ?? "",
      subagent: firstText(payload.subagent),
      projectDir: cwd,
      canTell: TAKE_CONTEXT.includes(name),
    };
  },
  answer: ({ refusal, context, warning }) => ({ refusal, context, warning }),
};

function lifeEvent(name: string, payload: Fields): HookEvent {
  if (name === "prompt") return promptEvent(payload.text);
  if (name === "stop") return { kind: "stop", interrupted: payload.interrupted === true };
  return { kind: name === "start" || name === "end" ? name : "activity" };
}
