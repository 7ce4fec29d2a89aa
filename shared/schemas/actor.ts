import * as z from "zod";

export const actorSchema = z.looseObject({ argv: z.array(z.string()).min(1).optional() });
