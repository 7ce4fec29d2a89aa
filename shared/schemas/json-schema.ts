import * as z from "zod";
import type { SchemaName } from "../choices";
import { actionSchema } from "./action";
import { doctorSchema } from "./doctor";
import { manifestSchema } from "./manifest";
import { planSchema } from "./plan";
import { policySchema } from "./policy";
import { requestSchema } from "./request";
import { settingsSchema } from "./settings";

const SCHEMAS = {
  plan: planSchema,
  request: requestSchema,
  supervisor: settingsSchema,
  policy: policySchema,
  bundle: manifestSchema,
  action: actionSchema,
  doctor: doctorSchema,
};

/** Draft 7, which every editor reads. As "input", objects stay open, so that later versions may add keys. */
export function jsonSchemaOf(name: SchemaName): object {
  return z.toJSONSchema(SCHEMAS[name], { target: "draft-7", io: "input", reused: "ref" });
}
