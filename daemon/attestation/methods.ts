function pending(..._: unknown[]): never {
  throw new Error("not built yet");
}
export const exportProof = pending;
export const publicKey = pending;
export const verifyAttestation = pending;
export const reportProof = pending;
export const gate = pending;
