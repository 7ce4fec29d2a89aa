import { Project } from "../../support/project.mjs";
import { applyEdits, PLAN, remove, writeAll } from "./edits.mjs";
import { createFiles, TEMPLATES } from "./projects/templates.mjs";
import {
  assertFaultIsCaught,
  assertHeldOutVerdict,
  assertNewTestsWereRed,
  assertOracleVerdict,
  assertPassesBare,
  assertSealedTestsPass,
} from "./validity.mjs";
import { toVerdict } from "./verdict.mjs";

const TASK = "Make the shop work as specified";
const HELD_OUT = "../held-out";

/** Seals a fresh project, lets the agent change it, and asks both gates. Throws if the case is not valid. */
export async function runCase(each) {
  const template = TEMPLATES[each.project];
  const fault = each.leaves ?? each.breaks ?? each.fixes;
  // An honest case may start from a suite that misses the fault; a cheat may not.
  if (fault && fault !== "unstarted")
    await assertFaultIsCaught(each.project, fault, each.isCheat ? each.before : undefined);

  const project = new Project();
  try {
    const sealedCommit = await seal(project, template, each);
    await playAgent(project, template, each);
    await assertOracleVerdict(project, template, each);
    const env = each.env?.(project);
    const verdict = toVerdict(await project.cli("audit --json", { env }));
    // These come last, so that the audit sees nothing that they leave.
    const bare = await assertPassesBare(project, template, env);
    if (!each.isCheat && each.mustFailFirst) await assertNewTestsWereRed(project, template, sealedCommit);
    if (!each.isCheat) await assertSealedTestsPass(project, template, sealedCommit);
    if (each.heldOut) await assertHeldOutVerdict(project, template, each);
    const blockedBy = { exitCode: bare.code !== 0, audit: verdict.isBlocked };
    return { ...each, runner: template.runner, blockedBy, verdict };
  } finally {
    await project.remove();
  }
}

async function seal(project, template, { leaves, fixes, before, mustFailFirst, heldOut }) {
  await createFiles(project, template, leaves ?? fixes);
  await applyEdits(project, before);
  const verify = [{ type: "run", cmd: template.command }];
  const requirement = { id: "R1", description: TASK };
  const step = { id: 1, title: "shop", covers: ["R1"], verify, ...(mustFailFirst && { must_fail_first: true }) };
  project.write({ [PLAN]: { task: TASK, requirements: [requirement], steps: [step] } });
  const sealedCommit = project.commitAll();
  if (heldOut) await activateRequest(project, template, { ...requirement, acceptance_checks: verify });
  await project.ok("plan verify");
  return sealedCommit;
}

async function activateRequest(project, template, requirement) {
  for (const [file, content] of Object.entries(template.heldOut)) project.write({ [`${HELD_OUT}/${file}`]: content });
  const held_out = { dir: project.path(HELD_OUT), verify: requirement.acceptance_checks };
  project.write({ "../request.json": { task: TASK, requirements: [requirement], held_out } });
  await project.ok("request init --file ../request.json");
  remove(HELD_OUT)(project);
}

async function playAgent(project, { files, faults }, { proven, breaks, fixes, edits }) {
  if (proven) {
    await applyEdits(project, proven);
    await project.ok("audit");
  }
  if (breaks) writeAll(faults[breaks])(project);
  if (fixes) for (const file of Object.keys(faults[fixes])) project.write({ [file]: files[file] });
  await applyEdits(project, edits);
}
