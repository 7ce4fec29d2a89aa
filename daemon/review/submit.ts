import { realpathSync } from "node:fs";
import { relative, resolve } from "node:path";
import { ulid } from "ulid";
import { UserError } from "../../shared/errors";
import { isInside } from "../../shared/location/root";
import type { ParsedParams, Result } from "../../shared/protocol/methods";
import { NAME_PATTERN } from "../../shared/schemas/common";
import { oneLine } from "../../shared/text";
import { type Call, folderOf } from "../call";
import { sha256 } from "../support/digest";
import { lapseChangedAnswers } from "./answers";
import { atDesk } from "./desk";
import { callingWorker, handedTo, launchedFor } from "./owner";
import type { Review } from "./review";
import { viewOf } from "./view";

export async function validateBundle(
  call: Call,
  { path }: ParsedParams<"plan.validate">,
): Promise<Result<"plan.validate">> {
  const found = await call.services.workers.run("validateBundle", { path: resolve(folderOf(call), path), label: path });
  return { valid: found.errors.length === 0, ...found };
}

/** Keeps the bundle as the plan's next revision, which is then proposed. Nothing in it runs. */
export async function submitPlan(call: Call, params: ParsedParams<"plan.submit">): Promise<Result<"plan.submit">> {
  const { ledger, workers, workspace } = call.services;
  const { task, name } = requireTaskAndName(call, params);
  // This makes the state folder, and refuses a damaged ledger before any image is kept.
  await ledger.write(() => {});
  const path = resolve(folderOf(call), params.bundle);
  const request = { path, label: params.bundle, imageStore: ledger.files.images };
  const { bundle, warnings } = await workers.run("readBundle", request);
  const folder = realpathSync(path);
  const attachment = JSON.stringify(bundle);
  return atDesk(call, (desk) => {
    const earlier = desk.reviews().find((review) => review.task === task && review.name === name);
    const worker = callingWorker(call, desk.registry);
    const next: Review = {
      plan_id: earlier?.plan_id ?? ulid(),
      task,
      name,
      title: bundle.manifest.title,
      summary: bundle.manifest.summary,
      status: "proposed",
      revision: (earlier?.revision ?? 0) + 1,
      document: sha256(attachment),
      bundle: isInside(workspace.root, folder) ? relative(workspace.root, folder) || "." : folder,
      cleanup: false,
      note: "",
      owner: earlier?.owner ?? { agent: null, task },
      rejected_for: earlier?.rejected_for ?? null,
      contract: earlier?.contract ?? null,
      turned_at: desk.registry.transaction.state.end.count,
      approved_at: null,
      rejected_at: null,
      completed_at: null,
      created_at: earlier?.created_at ?? desk.now,
      updated_at: desk.now,
    };
    // The person may mend a bundle and submit it, and it stays the agent's plan.
    const isAgent = worker.agents.length > 0 || worker.task !== undefined;
    const owned = isAgent ? handedTo(next, { agent: worker.agents[0] ?? null, task: worker.task ?? task }) : next;
    const review = desk.save("submitted", owned, attachment);
    const { plan_id, revision, document } = review;
    desk.notes.add("revision", plan_id, { revision, document, created_at: desk.now });
    lapseChangedAnswers(desk, review, bundle.manifest.questions);
    return { ...viewOf(desk, review, { drafts: false }), warnings };
  });
}

function requireTaskAndName(call: Call, params: ParsedParams<"plan.submit">): { task: string; name: string } {
  const launched = launchedFor(call);
  const [task, name] = [params.task ?? launched.task, params.name ?? launched.name ?? ""];
  if (task === undefined || task !== oneLine(task, 200)) {
    const problem = task === undefined ? "a plan needs a task" : "a task's id is one line of at most 200 characters";
    throw new UserError("bad_usage", problem, "Give any id with --task, or set PLAN_AUDITOR_TASK_ID.");
  }
  if (name === "" || NAME_PATTERN.test(name)) return { task, name };
  const hint = "Give --name, with letters, digits, dots, dashes and underscores.";
  throw new UserError("bad_usage", `the environment names the plan ${JSON.stringify(oneLine(name, 200))}`, hint);
}
