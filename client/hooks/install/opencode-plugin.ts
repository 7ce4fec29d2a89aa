// OpenCode loads plugins in its own process. Ours passes each event to `hook opencode`.
import { OPENCODE_TOOLS } from "../hosts/opencode";
import { changingTools } from "../hosts/tools";
import { SECONDS } from "../timeouts";
import { UNCHECKED } from "../unchecked";
import type { Format } from "./format";
import { type HookForm, hookCommand } from "./hook-command";
import { unusable } from "./settings-file";

const HEADER = "// Written by `plan-auditor hooks install`, which overwrites any change.";

/** The one in the user's own settings gives way to these, so that OpenCode does not wait for two. */
export const PROJECT_PLUGINS = {
  sharedFile: ".opencode/plugins/plan-auditor.js",
  localFile: ".opencode/plugins/plan-auditor.local.js",
};

export const pluginFormat: Format = {
  holdsOurs: ({ text }, { reach }) => typeof reach !== "object" && (text?.startsWith(HEADER) ?? false),
  ourPart: ({ text = "" }) => (text.startsWith(HEADER) ? [text] : []),
  withOurs({ path, text }, form) {
    if (text?.trim() && !text.startsWith(HEADER)) throw unusable(path, "is not our plugin", "Give it another name.");
    // git may have checked it out with other line ends.
    return text?.replaceAll("\r\n", "\n") === plugin(form) ? text : plugin(form);
  },
  withoutOurs: () => ({ text: "", isBare: true }),
};

function plugin(form: HookForm): string {
  return `${HEADER}
import { spawn } from "node:child_process";
import { existsSync } from "node:fs";

const COMMAND = ${JSON.stringify(hookCommand(form))};
const GIVES_WAY_TO = ${JSON.stringify(form.reach ? Object.values(PROJECT_PLUGINS) : [])};
const SECONDS = { stop: ${SECONDS.stop}, end: ${SECONDS.end} };
const CHANGING_TOOLS = ${JSON.stringify(changingTools(OPENCODE_TOOLS))};

// Any failure is only a warning: an error that left this plugin would deny the tool.
function callHook(payload) {
  return new Promise((resolve, reject) => {
    const child = spawn("/bin/sh", ["-c", COMMAND], { stdio: ["pipe", "pipe", "ignore"] });
    const timer = setTimeout(() => {
      child.kill("SIGKILL");
      reject(new Error("the hook ran out of time"));
    }, (SECONDS[payload.event] ?? ${SECONDS.usual}) * 1000);
    let output = "";
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
    child.on("error", reject).on("close", (code) => {
      clearTimeout(timer);
      if (code === 0) resolve(output);
      else reject(new Error("the hook failed"));
    });
    child.stdin.on("error", () => {}).end(JSON.stringify(payload));
  })
    .then((output) => ({ ...JSON.parse(output || "{}") }))
    .catch((error) => ({ warning: ${JSON.stringify(`${UNCHECKED}: `)} + error.message }));
}

async function quietly(work) {
  try {
    return await work();
  } catch {
    return undefined;
  }
}

export const PlanAuditor = async ({ client, directory }) => {
  if (GIVES_WAY_TO.some((file) => existsSync(directory + "/" + file))) return {};
  const sessions = new Map();
  const toolCalls = new Map();
  const stops = new Set();
  let isClosing = false;

  // A resumed session has no "session.created", so a session starts when it is first seen.
  function sessionOf(id) {
    if (!sessions.has(id)) sessions.set(id, start(id));
    return sessions.get(id);
  }

  async function start(id) {
    const parent = await quietly(async () => (await client.session.get({ path: { id } })).data.parentID);
    const names = parent ? { session: (await sessionOf(parent)).names.session, subagent: id } : { session: id };
    return { names, briefing: (await send(names, { event: "start" })).context };
  }

  async function send(names, fields) {
    const answer = await callHook({ ...names, ...fields, directory });
    if (answer.warning) warn(answer.warning);
    return answer;
  }

  function warn(message) {
    if (isClosing) console.error(message);
    else quietly(() => client.tui.showToast({ body: { title: "plan-auditor", message, variant: "warning" } }));
  }

  async function report(id, fields) {
    const session = await sessionOf(id);
    const { refusal, context } = await send(session.names, fields);
    if (fields.event !== "prompt" && fields.event !== "after") return { refusal };
    const news = [session.briefing, context].filter(Boolean).join("\\n\\n");
    session.briefing = undefined;
    return { news };
  }

  // Nothing can hold a stop back, so a refusal starts another turn. \`opencode run\` exits instead.
  async function stop(id) {
    const session = await sessionOf(id);
    const { refusal } = await report(id, { event: "stop", interrupted: session.wasInterrupted });
    if (!refusal) return;
    if (isClosing) warn(refusal);
    else await client.session.promptAsync({ path: { id }, body: { ...session.setup, parts: [{ type: "text", text: refusal }] } });
  }

  async function end(id) {
    const { names } = await sessionOf(id);
    sessions.delete(id);
    if (!names.subagent) await send(names, { event: "end" });
  }

  async function onEvent({ type, properties: { sessionID, info, part } }) {
    if (type === "message.part.updated" && part.state?.status === "error" && toolCalls.has(part.callID)) {
      const call = toolCalls.get(part.callID);
      toolCalls.delete(part.callID);
      await report(part.sessionID, { ...call, event: "failed" });
    }
    const id = sessionID ?? info?.id;
    if (!sessions.has(id)) return;
    if (type === "session.error") (await sessionOf(id)).wasInterrupted = true;
    if (type === "session.compacted") {
      const session = await sessionOf(id);
      session.briefing = (await send(session.names, { event: "start" })).context;
    }
    if (type === "session.deleted") await end(id);
    if (type === "session.idle") {
      const stopping = quietly(() => stop(id)).finally(() => stops.delete(stopping));
      stops.add(stopping);
    }
  }

  return {
    "chat.message": ({ sessionID }, { message, parts }) =>
      quietly(async () => {
        const setup = { agent: message.agent, model: message.model };
        Object.assign(await sessionOf(sessionID), { setup, wasInterrupted: false });
        const text = parts.find((part) => part.type === "text")?.text;
        const { news } = await report(sessionID, { event: "prompt", text });
        const id = parts.at(-1).id + "pa";
        if (news) parts.push({ id, sessionID, messageID: message.id, type: "text", text: news, synthetic: true });
      }),
    "tool.execute.before": async ({ tool, sessionID, callID }, output) => {
      const call = { tool, call: callID, args: output?.args };
      const answer = await quietly(() => report(sessionID, { ...call, event: "before" }));
      if (answer?.refusal) throw new Error(answer.refusal);
      if (CHANGING_TOOLS.includes(tool)) toolCalls.set(callID, call);
    },
    "tool.execute.after": ({ sessionID, callID }, result) =>
      quietly(async () => {
        const call = toolCalls.get(callID);
        if (!toolCalls.delete(callID)) return;
        const { news } = await report(sessionID, { ...call, event: "after" });
        if (news) result.output += "\\n\\n" + news;
      }),
    event: ({ event }) => quietly(() => onEvent(event)),
    dispose: async () => {
      isClosing = true;
      await Promise.all(stops);
      await Promise.all([...sessions.keys()].map((id) => quietly(() => end(id))));
    },
  };
};
`;
}
