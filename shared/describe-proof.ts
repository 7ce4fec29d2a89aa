import type { Proof } from "./schemas/doctor";

export function describeProof({ strength, tests }: Proof): string {
  const words = {
    exit_code: "exit code only",
    named_tests: `named tests (${tests})`,
    replayed: "replayed",
    red_first: "red first",
    held_out: "held out",
  };
  return strength.map((kind) => (kind === "exit_code" && strength.length > 1 ? "exit code" : words[kind])).join(", ");
}
