import { runWords } from "./cli/run-words";

export { type ErrorCode, EXIT, exitCodeOf, UserError } from "../shared/errors";
export type { MethodName, Params, Result } from "../shared/protocol/methods";
export type * from "../shared/protocol/results";
export type { Assessment, Conflict, DoctorReport, Outcome, Reason } from "../shared/schemas/doctor";
export { Client, type ClientOptions, type Subscription } from "./client";
export type { CallOptions } from "./connection";

// `node path/to/plan-auditor audit` runs this file, and a gate must never look passed because nothing ran.
if (require.main === module) runWords(process.argv.slice(2));
