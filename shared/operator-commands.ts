/** The commands that could loosen the gate. One with `flags` does so only when it is given any of them. */
export const OPERATOR_COMMANDS: readonly { name: string; flags?: string[] }[] = [
  { name: "request init" },
  { name: "plan amend" },
  { name: "plan retire" },
  { name: "run", flags: ["--force"] },
  { name: "pause" },
  { name: "migrate-seal" },
  { name: "integrity reset" },
  { name: "integrity passphrase" },
  { name: "integrity init", flags: ["--previous-key-file"] },
  { name: "supervisor start", flags: ["--mode", "--profile"] },
  { name: "agents claim", flags: ["--force"] },
  { name: "hooks uninstall" },
];
