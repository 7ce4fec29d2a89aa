import type * as z from "zod";
import type { MethodName, Params, Result } from "../../shared/protocol/methods";
import type { Block } from "../cli/view";

/** How many of a list an agent is shown. */
export const MOST = 50;

/** One call of a tool, made as the agent that asked for it. */
interface ToolCall {
  agent: string;
  call<M extends MethodName>(method: M, params: Params<M>): Promise<Result<M>>;
}

export interface ToolReply {
  view: Block[];
  warnings?: string[];
  /** What was asked for did not happen: a claim was refused, or the work is not proven. */
  isRefused?: boolean;
}

/** One row of the tool table. Like a command, it calls a method and holds no rule. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string;
  description: string;
  input: Input;
  readsOnly?: boolean;
  run(call: ToolCall, input: z.output<Input>): Promise<ToolReply>;
}

export function tool<Input extends z.ZodObject>(row: Tool<Input>): Tool {
  return row;
}
