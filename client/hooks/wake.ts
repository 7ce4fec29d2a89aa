// Claude Code runs this hook beside each stop, in the background, and wakes the agent if it exits 2.

import { existsSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { stateFiles } from "../../shared/location/workspace";
import { HOOK_MARK } from "../../shared/text";
import { Client } from "../client";
import type { Reading } from "./adapter";
import { Conversation } from "./conversation";
import type { Placement } from "./covers";
import { identify } from "./identity";
import { routeEvent } from "./route";
import { Workspaces } from "./workspaces";

const POLL_MS = 1000;

/** Returns what the agent is woken with, or undefined once no full audit can bring it news. */
export async function awaitWakingNews(reading: Reading, placement: Placement): Promise<string | undefined> {
  const { env, ppid: host } = process;
  const { agent } = identify("claude", reading, env);
  if (agent === undefined) return undefined;
  const conversation = new Conversation(reading.session, env);
  const workspaces = new Workspaces(reading, placement, conversation.home, env);
  const roots = new Set(routeEvent(reading, workspaces, conversation).filter((root) => workspaces.isCovered(root)));
  const clients = new Set([...roots].map((dir) => new Client({ dir, agent })));
  const waker = Date.now();
  while (clients.size > 0 && process.ppid === host) {
    await delay(POLL_MS);
    for (const client of clients) {
      // Asking would bring back a state folder that was deleted.
      if (!existsSync(stateFiles(client.workspace).ledger)) return undefined;
      const { may_come, news } = await client.call("hooks.wake", { agent, waker });
      const { root } = client.workspace;
      if (news) return `${HOOK_MARK} ${root === workspaces.home ? "" : `In ${root}: `}${news}`;
      if (!may_come) clients.delete(client);
    }
  }
  return undefined;
}
