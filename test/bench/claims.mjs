import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { interleave, printRatio } from "./measure.mjs";
import { sourceFile } from "./workspace.mjs";

const CLIENTS = 64;
const HOLDERS = 100;
const HELD_BY_EACH = 100;
const ROUNDS = 7;
const ROUND_MS = 1000;
const ECHO_SERVER =
  "net.createServer((s) => s.on('data', (d) => s.write(d))).listen(process.argv[1], () => console.log('up'))";

let claimCount = 0;

export async function benchClaims(project) {
  const { socket } = (await project.ok("supervisor start")).json;
  const client = project.client();
  for (let agent = 0; agent < CLIENTS; agent++) await client.call("agents.register", { agent: `a${agent}` });
  for (let holder = 0; holder < HOLDERS; holder++) {
    const paths = Array.from({ length: HELD_BY_EACH }, (_, file) => sourceFile(holder * HELD_BY_EACH + file));
    await client.call("agents.register", { agent: `holder${holder}`, pid: process.pid });
    await client.call("agents.claim", { agent: `holder${holder}`, paths });
  }
  const echoPath = join(project.base, "echo.sock");
  await project.spawn(["-e", ECHO_SERVER, echoPath], { program: [process.execPath] }).printed(/up/);

  const { echo, claims } = await interleave(ROUNDS, {
    echo: () => requestsPerSecond(echoPath, ({ id }) => id === 1),
    async claims() {
      const rate = await requestsPerSecond(socket, ({ result }) => result?.granted);
      for (let agent = 0; agent < CLIENTS; agent++) await client.call("agents.release", { agent: `a${agent}` });
      // Archiving must not spill into the baseline's turn.
      await client.call("evidence.verify", {});
      return rate;
    },
  });
  const held = (await client.call("agents.list", {})).agents.flatMap(({ owned_files }) => owned_files).length;
  if (held !== HOLDERS * HELD_BY_EACH) throw new Error(`${held} claims were held at the end`);
  for (let holder = 0; holder < HOLDERS; holder++) await client.call("agents.release", { agent: `holder${holder}` });
  await project.ok("evidence verify");
  printRatio(`durable claims from ${CLIENTS} clients, ${held} held / node:net echo`, {
    measured: claims,
    baseline: echo,
    unit: "per second",
    atLeast: 0.2,
  });
}

/** Each client claims a new file as soon as its last claim is answered. */
async function requestsPerSecond(path, isExpected) {
  const startedAt = performance.now();
  let answered = 0;
  const drive = async (_, agent) => {
    const socket = connect(path).setEncoding("latin1");
    const send = () => {
      const params = { agent: `a${agent}`, paths: [`src/${agent}/file-${claimCount++}.ts`] };
      socket.write(`${JSON.stringify({ type: "agents.claim", data: { id: 1, params } })}\f`);
    };
    socket.on("data", (reply) => {
      if (!isExpected(JSON.parse(reply.slice(0, -1)).data))
        return socket.destroy(new Error(`unexpected reply: ${reply}`));
      answered++;
      return performance.now() - startedAt < ROUND_MS ? send() : socket.destroy();
    });
    send();
    await once(socket, "close");
  };
  await Promise.all(Array.from({ length: CLIENTS }, drive));
  return (answered * 1000) / (performance.now() - startedAt);
}
