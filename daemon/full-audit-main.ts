// The bundle of the process that makes a workspace's full audit after a selection.
import { existsSync } from "node:fs";
import { json } from "node:stream/consumers";
import { createHelperServices } from "./app/server/helper-services";
import { Auditor } from "./proof/full-audit/auditor";
import type { AuditorOptions } from "./proof/full-audit/launch";
import { GIVE_WAY_SIGNAL } from "./state/context/give-way";

async function runAuditor(): Promise<void> {
  const options = (await json(process.stdin)) as AuditorOptions;
  const services = createHelperServices(options, options.overrides);
  const auditor = new Auditor(services, options.env);
  process.on(GIVE_WAY_SIGNAL, () => auditor.giveWay());
  process.on("SIGTERM", () => auditor.end());
  try {
    await auditor.serve();
  } catch (error) {
    if (existsSync(options.workspace.stateDir)) services.log.warn({ err: error }, "the full audit could not be made");
  } finally {
    await services.close();
  }
}

void runAuditor();
