import { expect, test } from "vitest";
import { joinAgents } from "../../../../daemon/state/agents/repository-agents";

const seenIn = (root, last_heartbeat, owned_files = [], state = "active") => ({
  place: { path: root, is_here: root === "here" },
  agents: [{ agent_id: "a", workspace_root: root, state, owned_files, waiting_for: [], last_heartbeat }],
});

test.for([
  ["where it holds files", [seenIn("here", 9), seenIn("there", 1, ["x"])], "there"],
  ["here, if it holds files in both", [seenIn("there", 9, ["x"]), seenIn("here", 1, ["x"])], "here"],
  ["where it was last heard from", [seenIn("here", 1), seenIn("there", 9)], "there"],
  ["where it is active", [seenIn("here", 9, [], "dead"), seenIn("there", 1)], "there"],
])("an agent in two checkouts is one, and its root is %s", ([, lists, root]) => {
  expect(joinAgents(lists)).toMatchObject([
    { workspace_root: root, state: "active", last_heartbeat: 9, worktrees: [{ path: root }, {}] },
  ]);
});
