import { basename, posix } from "node:path";
import { UserError } from "../../shared/errors";
import type { ParsedParams } from "../../shared/protocol/methods";
import type { SnapshotResult } from "../../shared/protocol/snapshots";
import { nameSome } from "../../shared/text";
import { actorOf, type Call } from "../call";
import { isActive, type PlanEntry, readCatalogue, requireValidPlan, selectPlan } from "../plans/catalogue";
import { DEFAULT_PLAN } from "../plans/plan-files";
import type { Services } from "../services";
import { toByteString } from "../workspace/names";
import { exclusively } from "./lock";
import { pathProblem, quoted } from "./paths";
import { assertNoneUnfinished } from "./unfinished";

export function snapshot(call: Call, params: ParsedParams<"snapshot">): Promise<SnapshotResult> {
  const { services, caller } = call;
  return exclusively(call, async (folder) => {
    assertNoneUnfinished(services);
    const entry = await choosePlan(services, params.plan);
    const roots = entry && rootsOf(entry);
    folder.create();
    const file = folder.nextFile("snapshot");
    call.progress({ kind: "scanning" });
    const request = { root: services.workspace.root, roots, file, workDir: folder.workDir };
    const { entries, bytes, digest, unread } = await services.workers.run("archiveWorkspace", request);
    const plan = entry && roots ? entry.name : null;
    const taken = {
      snapshot: basename(file),
      scope: roots ? "explicit" : "full-workspace",
      plan,
      entries,
      bytes,
    } as const;
    await services.ledger.append({ type: "snapshot.taken", actor: actorOf(caller), data: { ...taken, digest } });
    const warnings = [
      ...(entry && !entry.plan ? [`${entry.file} cannot be read as a plan, so the whole workspace was saved`] : []),
      ...(unread.length > 0 ? [`not saved, because they cannot be read: ${nameSome(unread)}`] : []),
    ];
    return { ...taken, path: file, warnings };
  });
}

/** The named plan, else the default one, else the only active one. A snapshot needs none. */
async function choosePlan(services: Services, name: string | undefined): Promise<PlanEntry | undefined> {
  const catalogue = await readCatalogue(services);
  if (name !== undefined) {
    const entry = selectPlan(catalogue, name);
    requireValidPlan(entry);
    return entry;
  }
  const active = catalogue.entries.filter(isActive);
  return active.length === 1 ? active[0] : active.find((entry) => entry.name === DEFAULT_PLAN);
}

/** Undefined for the whole workspace. */
function rootsOf({ plan, file }: PlanEntry): string[] | undefined {
  const written = (plan?.written.snapshot ?? []) as string[];
  const roots = written.map((path) => toByteString(posix.normalize(path).replace(/\/$/, "")));
  if (roots.length === 0 || roots.includes(".")) return undefined;
  for (const root of roots) {
    const problem = pathProblem(root);
    if (!problem) continue;
    throw new UserError(
      "invalid_plan",
      `${file}: the snapshot path ${quoted(root)} ${problem}`,
      'Take it out of "snapshot".',
    );
  }
  return [...new Set(roots)];
}
