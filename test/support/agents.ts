import { eventually } from "./fixtures";

/** Registers these agents, and gives short ways to act for them through the typed client. */
export async function enlist(project, ...ids) {
  const client = project.client();
  for (const agent of ids) await client.call("agents.register", { agent });
  const list = () => client.call("agents.list", {});
  const info = async (id) => (await list()).agents.find(({ agent_id }) => agent_id === id);
  return {
    client,
    list,
    info,
    claim: (agent, paths, options = {}) => client.call("agents.claim", { agent, paths: [paths].flat(), ...options }),
    release: (agent, paths?) => client.call("agents.release", { agent, paths }),
    heartbeat: (agent, action?) => client.call("agents.heartbeat", { agent, action }),
    held: async (id) => (await info(id))?.owned_files,
    records: (type) => client.call("evidence.log", { type }),
    isWaiting: (id) => eventually(async () => (await info(id)).waiting_for).not.toEqual([]),
    becomes: (id, state) => eventually(async () => (await info(id)).state).toBe(state),
  };
}
