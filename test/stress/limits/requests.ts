// What a client may send, and how it may behave.
import { once } from "node:events";
import { existsSync, statSync } from "node:fs";
import { expect } from "vitest";
import { LIMITS } from "../../../shared/limits";
import { enlist } from "../../support/agents";
import { frame, rawConnection, whileSuspended } from "../../support/daemon";
import { eventually } from "../../support/fixtures";
import { stateFile } from "../../support/proving";
import { type Cases, costly, filledPast, naming, refusedPast, requestRefusedPast, times } from "./cases";

const text = (length) => "x".repeat(length);
/** The longest text that fits in a frame. */
const LONGEST = LIMITS.frameBytes - 100_000;

async function sending(project, bytes) {
  const { socket, replies } = await rawConnection(project);
  socket.write(bytes);
  return JSON.stringify(await replies(1));
}

async function claiming(project, paths) {
  await project.ask("agents.register", { agent: "a" });
  return project.ask("agents.claim", { agent: "a", paths });
}

export const REQUEST_CASES: Cases = {
  frameBytes: refusedPast(LIMITS.frameBytes, (project, bytes) => sending(project, Buffer.alloc(bytes, "x"))),
  frameValues: refusedPast(
    LIMITS.frameValues,
    (project, count) => sending(project, `[${"0,".repeat(count - 2)}0]\f`),
    LONGEST / 2,
  ),
  connections: costly(async (project) => {
    const sockets = [];
    while (sockets.length < LIMITS.connections) {
      const { socket } = await rawConnection(project);
      sockets.push(socket);
      socket.write(frame("events.subscribe", 1));
      await once(socket, "data");
    }
    expect((await project.cli("agents list")).stdout).toMatch(naming(LIMITS.connections));
    for (const socket of sockets) socket.destroy();
    await eventually(() => project.ask("agents.list")).not.toContain("limit_exceeded");
  }),
  daemonSilenceSec: costly(async (project) => {
    const { stdout } = await whileSuspended(project.pid, () => project.cli("agents list"));
    expect(stdout).toMatch(new RegExp(`${LIMITS.daemonSilenceSec} s.*daemon_silent`, "s"));
  }),
  subscriberBacklogBytes: costly(async (project) => {
    const { socket, closed } = await rawConnection(project);
    socket.write(frame("events.subscribe", 1));
    await once(socket, "readable");
    const agents = await enlist(project, "a");
    const paths = times(20, (index) => `${index}/${`${text(200)}/`.repeat(10)}a`);
    for (let sent = 0; sent < 2 * LIMITS.subscriberBacklogBytes; sent += paths.join().length) {
      await agents.claim("a", paths);
      await agents.release("a");
    }
    socket.resume();
    await closed;
  }),
  logBytes: costly(async (project) => {
    const log = stateFile(project, "supervisor.log");
    const client = project.client();
    const refusedCall = () => client.call("issue.import", { dir: "a/".repeat(1500) }).catch(() => {});
    while (!existsSync(`${log}.1`)) await Promise.all(times(50, refusedCall));
    expect(statSync(`${log}.1`).size / LIMITS.logBytes).toBeCloseTo(1, 1);
  }),

  "an agent's id": requestRefusedPast(128, "agents.register", (length) => ({ agent: text(length) }), LONGEST),
  claimPaths: refusedPast(LIMITS.claimPaths, (project, count) => claiming(project, times(count, String)), 45_000),
  pathBytes: refusedPast(LIMITS.pathBytes, (project, length) => claiming(project, [text(length)]), LONGEST),
  globAlternatives: refusedPast(
    LIMITS.globAlternatives,
    (project, count) =>
      claiming(project, [count > 1000 ? "{a,b}".repeat(Math.log2(count)) : `{${times(count, String)}}`]),
    2 ** 500,
  ),
  claimDecisionMs: costly(async (project) => {
    const agents = await enlist(project, "holder");
    const globs = (end) => times(2000, (index) => `**/*a*b*c*${index}*d*${end}`);
    await agents.claim("holder", globs("x"));
    expect(await claiming(project, globs("y"))).toMatch(naming(LIMITS.claimDecisionMs));
  }),
  async listedConflicts(project) {
    const agents = await enlist(project, "holder");
    const paths = times(LIMITS.listedConflicts + 1, String);
    await agents.claim("holder", paths);
    expect(JSON.parse(await claiming(project, paths)).conflicts).toHaveLength(LIMITS.listedConflicts);
    await agents.release("holder");
  },

  jobs: requestRefusedPast(LIMITS.jobs, "audit", (jobs) => ({ jobs })),
  pauseSeconds: async (project) =>
    expect(await project.ask("pause", { seconds: LIMITS.pauseSeconds + 1 })).toContain("at most 7 days"),
  solverStates: requestRefusedPast(LIMITS.solverStates, "formal.verify", (max_states) => ({ max_states })),
  runProjects: requestRefusedPast(LIMITS.runProjects, "plan.use", (count) => ({
    action: "builtin/fix-tests",
    projects: times(count, String),
  })),
  remarkCharacters: requestRefusedPast(
    LIMITS.remarkCharacters,
    "plan.comment",
    (length) => ({ body: text(length) }),
    LONGEST,
  ),
  answerCharacters: requestRefusedPast(
    LIMITS.answerCharacters,
    "plan.answer",
    (length) => ({ thread: "t", markdown: text(length) }),
    LONGEST,
  ),
  todoItems: costly(filledPast(LIMITS.todoItems, "todo", (index) => ({ action: "add", title: `item ${index}` }))),
  scratchpadSections: filledPast(LIMITS.scratchpadSections, "scratchpad", (index) => ({
    action: "append",
    section: `s${index}`,
    text: "a note",
  })),
  scratchpadCharacters: refusedPast(
    LIMITS.scratchpadCharacters,
    async (project, length) => {
      await project.ask("scratchpad", { action: "replace", section: "memory", text: "x" });
      return project.ask("scratchpad", { action: "append", section: "memory", text: text(length - 2) });
    },
    LONGEST,
  ),
};
