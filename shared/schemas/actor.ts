import * as z from "zod";
import { LIMITS } from "../limits";
import { nonBlank, word } from "./common";

export const actorSchema = z
  .looseObject({
    argv: z.array(word).min(1).optional().describe("A command that reads the prompt on stdin and replies on stdout."),
    base_url: z
      .url({ protocol: /^https?$/, error: "must be an http or https address, such as http://localhost:8080/v1" })
      .optional()
      .describe("The address of a model API."),
    format: z.enum(["openai", "anthropic"]).optional().describe("The API that base_url speaks."),
    model: nonBlank.optional().describe("The model to ask for, if not the part of the name after the slash."),
    api_key_env: z
      .string()
      .regex(/^[A-Za-z_]\w*$/, "must be the name of an environment variable, not the key itself")
      .optional()
      .describe("The variable that holds the API key."),
    args: z.array(word).optional().describe("Further arguments for an agent CLI or a command."),
    timeout_sec: z.int().min(1).max(LIMITS.checkSeconds).optional().describe("For one task, with all its steps."),
    max_output_tokens: z.int().min(1).optional().describe("The longest reply to ask a model API for."),
    max_steps: z.int().min(1).max(LIMITS.actorSteps).optional().describe("Model calls in one task."),
  })
  .refine(({ argv, base_url }) => !(argv && base_url), "must have argv or base_url, not both");
export type ActorSettings = z.output<typeof actorSchema>;
