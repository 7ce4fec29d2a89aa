// Results of the methods that take a proof somewhere else: to a gate, a push, CI or a pull request.
export type GateResult = object;
export type ExportResult = object;
export type PublicKeyResult = object;
export type AttestationReport = object;
export type ProofReport = object;
