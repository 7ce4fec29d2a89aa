import type { MethodName, ParsedParams, Result } from "../shared/protocol/methods";
import { jsonSchemaOf } from "../shared/schemas/json-schema";
import { ACTION_HANDLERS } from "./actions/handlers";
import { claimPaths } from "./agents/claim";
import { identifyToolCall } from "./agents/identify";
import { findHolders, listAgents } from "./agents/overview";
import { heartbeat, registerAgent } from "./agents/presence";
import { releasePaths } from "./agents/release";
import { exportProof, gate, publicKey, reportProof, verifyAttestation } from "./attestation/methods";
import type { Call } from "./call";
import { atDesk } from "./desk/desk";
import { FORMAL_HANDLERS } from "./formal/handlers";
import { handleHook } from "./hooks/handle";
import { recordInstall, recordUninstall } from "./hooks/installed";
import { pauseHooks } from "./hooks/pause";
import { ISSUE_EXCHANGE_HANDLERS } from "./issues/exchange/handlers";
import { ISSUE_HANDLERS } from "./issues/handlers";
import { ISSUE_PLANNING_HANDLERS } from "./issues/planning/handlers";
import { migrateSeals } from "./migration/migrate";
import { OPERATOR_HANDLERS } from "./operator/handlers";
import { initIntegrity, integrityStatus, resetIntegrity, setPassphrase } from "./operator/integrity";
import { PLANNER_HANDLERS } from "./planner/handlers";
import { amendPlan } from "./plans/amend";
import { blockPlans } from "./plans/block";
import { initRequest, requestStatus } from "./plans/request";
import { initWorkspace, newPlan } from "./plans/scaffold";
import { verifyPlans } from "./plans/verify";
import { audit } from "./proving/audit";
import { auditAgainst } from "./proving/base";
import { runPlan } from "./proving/run";
import { doctor } from "./reports/doctor";
import { evidenceLog, retainEvidence, verifyEvidence } from "./reports/evidence";
import { inspectPlans, inspectTask, sealedPlan, validatePlans } from "./reports/inspect";
import { listTasks, planStatus } from "./reports/status";
import { supervisorStatus } from "./reports/supervisor";
import { REVIEW_HANDLERS } from "./review/handlers";
import { amendRun } from "./runs/decisions/interventions";
import { RUN_HANDLERS } from "./runs/handlers";
import { findRun } from "./runs/select";
import { configureDaemon, recentEvents, stopDaemon, subscribe } from "./server/control";
import { SNAPSHOT_HANDLERS } from "./snapshots/handlers";

export type Handlers = { [M in MethodName]: (call: Call, params: ParsedParams<M>) => Result<M> | Promise<Result<M>> };

export const HANDLERS: Handlers = {
  "supervisor.status": ({ services }) => supervisorStatus(services),
  "supervisor.stop": stopDaemon,
  "supervisor.configure": configureDaemon,
  "events.subscribe": (call, { types }) => subscribe(call, types),
  "events.recent": (call, { types }) => recentEvents(call, types),
  doctor,
  schema: (_call, { name }) => jsonSchemaOf(name),

  init: ({ services }, params) => initWorkspace(services, params),
  validate: ({ services }, { plan }) => validatePlans(services, plan),
  status: (call, { plan }) => planStatus(call, plan),
  run: runPlan,
  audit: (call, params) => (params.base === undefined ? audit(call, params) : auditAgainst(call, params.base, params)),
  gate,
  pause: pauseHooks,

  "plan.new": ({ services }, params) => newPlan(services, params),
  "plan.verify": verifyPlans,
  "plan.inspect": ({ services }, { plan }) => inspectPlans(services, plan),
  "plan.sealed": ({ services }, { plan }) => sealedPlan(services, plan),
  "plan.amend": async (call, params) => {
    const run = await atDesk(call, (desk) => findRun(desk, params.plan));
    return run ? amendRun(call, run, params) : amendPlan(call, params);
  },
  "plan.block": blockPlans,
  migrate_seal: migrateSeals,
  "task.list": ({ services }) => listTasks(services),
  "task.inspect": ({ services }, { id }) => inspectTask(services, id),
  "request.init": initRequest,
  "request.status": ({ services }) => requestStatus(services),

  "evidence.verify": ({ services }) => verifyEvidence(services),
  "evidence.log": ({ services }, query) => evidenceLog(services, query),
  "evidence.retain": ({ services }, changes) => retainEvidence(services, changes),
  "evidence.export": exportProof,
  "evidence.public_key": publicKey,
  "evidence.verify_attestation": verifyAttestation,
  "evidence.report": reportProof,
  "integrity.status": ({ services }) => integrityStatus(services),
  "integrity.init": initIntegrity,
  "integrity.reset": (call, { reason }) => resetIntegrity(call, reason),
  "integrity.passphrase": (call, { passphrase }) => setPassphrase(call, passphrase),

  "agents.register": registerAgent,
  "agents.heartbeat": heartbeat,
  "agents.claim": claimPaths,
  "agents.release": releasePaths,
  "agents.list": ({ services }) => listAgents(services),
  "agents.holders": findHolders,
  "agents.identify": identifyToolCall,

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
  "hooks.install": recordInstall,
  "hooks.uninstall": recordUninstall,
};
