// Vitest's global set-up. Code that runs in a test's own process finds a temporary state folder, never the user's.
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { Project } from "./project.mjs";

export default function setup() {
  const project = new Project({ sharesCode: true });
  // Compiled bundles are kept only in a state folder that is in use.
  mkdirSync(join(project.env.PLAN_AUDITOR_HOME, "workspaces"));
  process.env.PLAN_AUDITOR_HOME = project.env.PLAN_AUDITOR_HOME;
  // Nor does it reach the user's desktop.
  process.env.PLAN_AUDITOR_NO_DESKTOP = "1";
  process.env.PLAN_AUDITOR_NO_BACKGROUND_AUDIT = "1";
  // Node would parse these at each start, which triples its cost, and no test leaves the machine.
  delete process.env.NODE_EXTRA_CA_CERTS;
  return () => project.remove();
}
