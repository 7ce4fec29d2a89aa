// Our server's entry in each host's settings.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parse } from "smol-toml";
import { expect, onTestFinished, test } from "vitest";
import { locateMcpEntry } from "../../../client/hooks/install/mcp-entries";
import { readMcpRegistration, registerMcpServer, unregisterMcpServer } from "../../../client/hooks/install/mcp-server";
import { HOSTS } from "../../../shared/choices";
import { Keeper } from "../../../shared/keeper";

function createSettings(host, text?) {
  const env = { HOME: mkdtempSync(join(tmpdir(), "pa-")) };
  onTestFinished(() => rmSync(env.HOME, { recursive: true }));
  const { path } = locateMcpEntry(host, env);
  const keeper = new Keeper(join(env.HOME, "state"));
  const write = (content) => writeFileSync(path, content);
  mkdirSync(dirname(path), { recursive: true });
  if (text !== undefined) write(text);
  return {
    path,
    keeper,
    write,
    read: () => readFileSync(path, "utf8"),
    isOurs: () => readMcpRegistration(host, env).isOurs,
    add: () => registerMcpServer(host, env, keeper),
    remove: () => unregisterMcpServer(host, env, keeper),
  };
}

test.for(HOSTS)("%s: a new file is private, is written once, and goes again", (host) => {
  const { path, add, remove, isOurs, keeper } = createSettings(host);
  expect([add(), add(), isOurs(), statSync(path).mode & 0o777]).toEqual([true, false, true, 0o600]);
  expect([remove(), existsSync(path), keeper.kept]).toEqual([[path], false, []]);
});

test.for([
  ["codex", ""],
  ["codex", '# mine\nmodel = "m" # why\n\n[mcp_servers.other]\ncommand = "x"\n\n# the end\n'],
  ["codex", '\uFEFFmodel = "m"\r\n[tui]\r\ntheme = "dark"'],
  ["claude", '{\n\t"mcpServers": {},\n\t"projects": {"/a": {"mcpServers": {}}}\n}'],
  ["cursor", " \n"],
  ["opencode", '{\r\n  // mine\r\n  "mcp": {\r\n    "other": {} // last\r\n  }\r\n}\r\n'],
])("%s: the file %j keeps its every byte", ([host, text]) => {
  const { add, remove, isOurs, read } = createSettings(host, text);
  expect([add(), isOurs()]).toEqual([true, true]);
  if (text.includes("\r")) expect(read()).not.toMatch(/[^\r]\n/);
  remove();
  expect(read()).toBe(text);
});

test.for([
  ["codex", '[mcp_servers."plan-auditor"]\ncommand = "mine"\n'],
  ["claude", '{"mcpServers": {"plan-auditor": {"command": "plan-auditor", "args": ["mcp"]}}}'],
])("%s: the person's own entry of our name stays", ([host, text]) => {
  const { add, remove, read } = createSettings(host, text);
  expect([add(), remove(), read()]).toEqual([false, [], text]);
});

test("Codex is given our variables and time, and what is added to our entry is neither undone nor lost", () => {
  const { add, remove, read, write, keeper } = createSettings("codex", 'model = "m"\n');
  add();
  expect(parse(read()).mcp_servers["plan-auditor"]).toMatchObject({
    env_vars: expect.arrayContaining(["XDG_STATE_HOME", "PLAN_AUDITOR_HOME", "PLAN_AUDITOR_HMAC_KEY"]),
    tool_timeout_sec: 3600,
  });
  const after = '\n# of the next\n[tui]\ntheme = "dark"\n';
  const edited = `${read().replace("3600", "99")}\n[mcp_servers.plan-auditor.env]\nA = "b"\n${after}`;
  write(edited);
  expect(add()).toBe(false);
  remove();
  expect(read().replace(/\n+/g, "\n")).toBe(`model = "m"${after}`);
  expect(readFileSync(keeper.kept[0].copy, "utf8")).toBe(edited);
});

test.for([
  ["codex", 'model = "m"\nbroken', /:2: invalid TOML/],
  ["codex", 'mcp_servers = { other = { command = "x" } }', /written in a way that cannot be edited/],
  ["claude", '{"mcpServers": []}', /"mcpServers" is not an object/],
])("%s: %j is refused, and left as it is", ([host, text, words]) => {
  const { add, remove, read } = createSettings(host, text);
  expect(add).toThrow(words);
  expect([remove(), read()]).toEqual([[], text]);
});
