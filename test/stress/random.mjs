import { hash } from "node:crypto";

/** The same seed gives the same choices. */
export function seededRandom(seed) {
  let draws = 0;
  return { below: (limit) => hash("sha256", `${seed} ${draws++}`, "buffer").readUInt32BE() % limit };
}
