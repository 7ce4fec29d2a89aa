// Which workspaces hear of an event.
import { resolve } from "node:path";
import { LIMITS } from "../../shared/limits";
import type { HookEventOf } from "../../shared/protocol/hooks";
import type { Reading } from "./adapter";
import type { Conversation } from "./conversation";
import type { Workspaces } from "./workspaces";

/** The workspace that the agent is in comes first, unless the event is about files elsewhere. */
export function routeEvent(reading: Reading, workspaces: Workspaces, conversation: Conversation): string[] {
  const { event, subagent, cwd } = reading;
  const { home } = workspaces;
  const listVisited = (): string[] =>
    conversation
      .listVisits()
      .filter((visit) => (subagent === undefined || visit.subagent === subagent) && workspaces.isCovered(visit.root))
      .map(({ root }) => root);
  const listVisitedHome = (): string[] => (home && conversation.hasVisited({ root: home, subagent }) ? [home] : []);
  const around = workspaces.listHolders(cwd);
  const here = around.length > 0 ? around : home ? [home] : listVisited().slice(0, 1);
  switch (event.kind) {
    case "edit": {
      const paths = event.paths.slice(0, LIMITS.claimPaths).map((path) => resolve(cwd ?? home ?? "/", path));
      // The home may hold the agent back until its plan is approved, wherever the files are.
      const holders = [...listVisitedHome(), ...paths.flatMap((path) => workspaces.listHolders(path))];
      return holders.length > 0 ? holders : here;
    }
    case "shell": {
      if (event.phase === "before") return here;
      const told = conversation.closeCommand(nameCommand(reading, event));
      // A command that only the home was told of leaves no note.
      return [told, listVisitedHome()].find((roots) => roots.length > 0) ?? here;
    }
    case "mcp":
      // The server was started in the home.
      return [...here, ...(home ? [home] : [])];
    case "read":
      return here.slice(0, 1);
    case "activity":
      return here;
    case "start":
      return subagent === undefined ? [...here, ...workspaces.listOthersOpened()] : here;
    default:
      return [...here, ...listVisited()];
  }
}

export function nameCommand({ subagent = "" }: Reading, { call, command }: HookEventOf<"shell">): string {
  return call ?? `${subagent} ${command.slice(0, 1000)}`;
}
