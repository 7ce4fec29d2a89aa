import * as z from "zod";
import { LIMITS } from "../limits";
import { hasNoNul, nonBlank } from "../schemas/common";

export const flag = z.boolean().optional();
export const id = nonBlank.max(200);
export const path = nonBlank.max(LIMITS.pathBytes).check(hasNoNul);
export const reason = nonBlank.max(1000);
export const remark = nonBlank.max(LIMITS.remarkCharacters);

/** `operator` methods could loosen the gate, and are refused to a caller that is an agent. */
export type Audience = "anyone" | "operator";

export interface Method<Params extends z.ZodType, Result> {
  params: Params;
  allow: Audience;
  /** Only carries the type. */
  result?: Result;
}

export function returns<Result>() {
  return <Shape extends z.ZodRawShape>(
    allow: Audience,
    shape: Shape,
  ): Method<z.ZodObject<Shape, z.core.$strict>, Result> => ({
    params: z.strictObject(shape),
    allow,
  });
}
