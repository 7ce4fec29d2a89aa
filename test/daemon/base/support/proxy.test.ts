import { once } from "node:events";
import { createServer } from "node:http";
import { fetch } from "undici";
import { expect, onTestFinished, test } from "vitest";
import { createDispatcher } from "../../../../daemon/base/support/proxy";
import { GitHub } from "../../../../daemon/workflow/issues/exchange/github";
import { setUp } from "../../workflow/actors/setup";

/** It answers by itself, refuses every tunnel, and notes what it was asked for. */
async function startServer(host) {
  const asked = [];
  const server = createServer(({ url, headers }, response) => {
    asked.push([url, headers["proxy-authorization"]].filter(Boolean).join(" "));
    response.writeHead(404).end();
  });
  server.on("connect", ({ url }, socket) => {
    asked.push(`CONNECT ${url}`);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server.listen(0, host), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { asked, address: `${host}:${server.address().port}` };
}

// 127.0.0.2 is on loopback too, but stands for another machine here.
test.each([
  ["127.0.0.2", { HTTP_PROXY: "http://PROXY" }, "proxy"],
  ["127.0.0.2", { http_proxy: "PROXY", NO_PROXY: "example.com" }, "proxy"],
  ["127.0.0.2", { HTTPS_PROXY: "http://PROXY" }, "target"],
  ["127.0.0.2", { HTTP_PROXY: "http://PROXY", NO_PROXY: "example.com, 127.0.0.2" }, "target"],
  ["127.0.0.2", { HTTP_PROXY: "http://PROXY", no_proxy: "0.2" }, "target"],
  ["127.0.0.2", { HTTP_PROXY: "http://PROXY", no_proxy: "*" }, "target"],
  ["127.0.0.1", { HTTP_PROXY: "http://PROXY" }, "target"],
])("a request to %s with %j goes to the %s", async (host, variables, receiver) => {
  const servers = { proxy: await startServer("127.0.0.1"), target: await startServer(host) };
  const env = JSON.parse(JSON.stringify(variables).replace(/(?<!_)PROXY/g, servers.proxy.address));
  const url = new URL(`http://${servers.target.address}/`);
  await fetch(url, { dispatcher: createDispatcher(url, env) });
  expect(Object.keys(servers).filter((name) => servers[name].asked.length > 0)).toEqual([receiver]);
});

test("GitHub and a model API are reached through the caller's proxy", async () => {
  const [proxy, { address }] = [await startServer("127.0.0.1"), await startServer("127.0.0.2")];
  const env = { HTTPS_PROXY: proxy.address, HTTP_PROXY: `http://me:pw@${proxy.address}` };
  const { run, call } = await setUp({ "lab/m": { base_url: `http://${address}/v1` } }, {}, env);
  await expect(run("lab/m")).rejects.toThrow("got HTTP 404");
  const github = new GitHub(call, { api: new URL(`https://${address}`), host: "127.0.0.2", token: "t", env });
  await expect(github.post("a/b/issues/1/comments", "Hi")).rejects.toMatchObject({ code: "github_unavailable" });
  expect(proxy.asked).toEqual([`http://${address}/v1/chat/completions Basic ${btoa("me:pw")}`, `CONNECT ${address}`]);
});

test("a proxy of another kind is refused, and its password is not shown", () => {
  expect(() => createDispatcher(new URL("https://127.0.0.2"), { HTTPS_PROXY: "socks5://me:pw@127.0.0.1" })).toThrow(
    /^HTTPS_PROXY is not the address of an http or https proxy$/,
  );
});
