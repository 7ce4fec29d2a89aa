export { gate } from "../gate/gate";
export { exportProof } from "./export";
export { reportProof } from "./report";
export { publicKey } from "./signing-key";
export { verifyAttestation } from "./verify";
