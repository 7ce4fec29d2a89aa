import { jsonSchemaOf } from "../../../shared/schemas/json-schema";
import { exportProof } from "../../proof/attestation/export";
import { reportProof } from "../../proof/attestation/report";
import { exportPublicKey } from "../../proof/attestation/signing-key";
import { verifyAttestation } from "../../proof/attestation/verify";
import { runPlan } from "../../proof/audit/run";
import { auditAndFollow } from "../../proof/full-audit/follow";
import { runGate } from "../../proof/gate/gate";
import { amendPlan } from "../../proof/sealing/amend";
import { auditAgainst } from "../../proof/sealing/audit-base";
import { blockPlans } from "../../proof/sealing/block";
import { initRequest, reportRequestStatus } from "../../proof/sealing/request";
import { createPlan, initWorkspace } from "../../proof/sealing/scaffold";
import { verifyPlans } from "../../proof/sealing/verify";
import { listTasks, reportStatus } from "../../proof/verdict/status";
import { identifyToolCall } from "../../state/agents/identify";
import { findHolders } from "../../state/agents/overview";
import { recordHeartbeat, registerAgent } from "../../state/agents/presence";
import { listRepositoryAgents } from "../../state/agents/repository-agents";
import { makeFullAuditGiveWay } from "../../state/context/give-way";
import { isCalledByCheck } from "../../state/context/lease";
import { claimAndSave } from "../../state/journal/claims";
import { initIntegrity, readIntegrityStatus, resetIntegrity, setPassphrase } from "../../state/operator/integrity";
import { pauseHooks } from "../../state/operator/pause";
import { withReadTransaction } from "../../state/transaction/transaction";
import { migrateSeals } from "../../workflow/migration/migrate";
import { amendRun } from "../../workflow/runs/decisions/interventions";
import { findRun } from "../../workflow/runs/select";
import { withSettingsSealed } from "../../workflow/worktrees/seal-setup";
import { pollForWake } from "../hooks/full-audit";
import { handleHook } from "../hooks/handle";
import { recordInstall, recordUninstall } from "../hooks/installed";
import { withSealMarked } from "../hooks/seal-mark";
import { listStoredState } from "../hooks/stored-state";
import { doctor } from "../reports/doctor";
import { evidenceLog, retainEvidence, verifyEvidence } from "../reports/evidence";
import { inspectPlans, inspectTask, readSealedPlan, validatePlans } from "../reports/inspect";
import { reportSupervisorStatus } from "../reports/supervisor";
import { listTroubledWorktrees } from "../reports/troubled-worktrees";
import { ACTION_HANDLERS } from "./actions";
import { releaseInRepository } from "./agents";
import { CHANGE_HANDLERS } from "./changes";
import { configureDaemon, listRecentEvents, serveCheckout, stopDaemon, subscribeToEvents } from "./control";
import { FORMAL_HANDLERS } from "./formal";
import { ISSUE_EXCHANGE_HANDLERS } from "./issue-exchange";
import { ISSUE_PLANNING_HANDLERS } from "./issue-planning";
import { ISSUE_HANDLERS } from "./issues";
import { OPERATOR_HANDLERS } from "./operator";
import { PLANNER_HANDLERS } from "./planner";
import { REVIEW_HANDLERS } from "./review";
import { RUN_HANDLERS } from "./runs";
import { SNAPSHOT_HANDLERS } from "./snapshots";
import { TEST_HANDLERS } from "./tests";
import type { Handlers } from "./types";
import { WORKTREE_HANDLERS } from "./worktrees";

export const HANDLERS: Handlers = {
  "supervisor.status": ({ services }) => reportSupervisorStatus(services),
  "supervisor.stop": stopDaemon,
  "supervisor.serve": serveCheckout,
  "supervisor.configure": configureDaemon,
  "events.subscribe": (call, { types }) => subscribeToEvents(call, types),
  "events.recent": (call, { types }) => listRecentEvents(call, types),
  doctor,
  schema: (_call, { name }) => jsonSchemaOf(name),

  init: ({ services }, params) => initWorkspace(services, params),
  validate: ({ services }, { plan }) => validatePlans(services, plan),
  status: async (call, { plan }) => ({
    ...(await reportStatus(call, plan)),
    troubled_worktrees: await listTroubledWorktrees(call),
  }),
  run: runPlan,
  audit: (call, params) =>
    params.base === undefined ? auditAndFollow(call, params) : auditAgainst(call, params.base, params),
  gate: runGate,
  pause: pauseHooks,

  "plan.new": ({ services }, params) => createPlan(services, params),
  "plan.verify": async (call, params) => {
    const result = await withSealMarked(
      call,
      () => verifyPlans(call, params),
      ({ outcome }) => outcome === "PASS",
    );
    return result.outcome === "PASS" ? withSettingsSealed(call, result, "verify") : result;
  },
  "plan.inspect": ({ services }, { plan }) => inspectPlans(services, plan),
  "plan.sealed": ({ services }, { plan }) => readSealedPlan(services, plan),
  "plan.amend": async (call, params) => {
    const run = await withReadTransaction(call, (transaction) => findRun(transaction, params.plan));
    if (run) return amendRun(call, run, params);
    const result = await withSealMarked(call, () => amendPlan(call, params));
    return params.from === undefined && !params.environment ? withSettingsSealed(call, result, "amend") : result;
  },
  "plan.block": blockPlans,
  migrate_seal: migrateSeals,
  "task.list": ({ services }) => listTasks(services),
  "task.inspect": ({ services }, { id }) => inspectTask(services, id),
  "request.init": initRequest,
  "request.status": ({ services }) => reportRequestStatus(services),

  "evidence.verify": ({ services }) => verifyEvidence(services),
  "evidence.log": ({ services }, query) => evidenceLog(services, query),
  "evidence.retain": ({ services }, changes) => retainEvidence(services, changes),
  "evidence.export": exportProof,
  "evidence.public_key": exportPublicKey,
  "evidence.verify_attestation": verifyAttestation,
  "evidence.report": reportProof,
  "integrity.status": ({ services }) => readIntegrityStatus(services),
  "integrity.init": initIntegrity,
  "integrity.reset": (call, { reason }) => resetIntegrity(call, reason),
  "integrity.passphrase": (call, { passphrase }) => setPassphrase(call, passphrase),

  "agents.register": registerAgent,
  "agents.heartbeat": recordHeartbeat,
  "agents.claim": async (call, params) => {
    // For an agent without hooks, a claim is the only sign that it is about to edit.
    if (!isCalledByCheck(call)) await makeFullAuditGiveWay(call.services.workspace);
    return claimAndSave(call, params);
  },
  "agents.release": releaseInRepository,
  "agents.list": listRepositoryAgents,
  "agents.holders": findHolders,
  "agents.identify": identifyToolCall,

  ...TEST_HANDLERS,
  ...CHANGE_HANDLERS,
  ...WORKTREE_HANDLERS,
  ...REVIEW_HANDLERS,
  ...OPERATOR_HANDLERS,
  ...PLANNER_HANDLERS,
  ...ACTION_HANDLERS,
  ...RUN_HANDLERS,
  ...ISSUE_HANDLERS,
  ...ISSUE_PLANNING_HANDLERS,
  ...ISSUE_EXCHANGE_HANDLERS,
  ...FORMAL_HANDLERS,
  ...SNAPSHOT_HANDLERS,
  "hooks.event": handleHook,
  "hooks.wake": pollForWake,
  "hooks.install": recordInstall,
  "hooks.uninstall": recordUninstall,
  uninstall: listStoredState,
};
