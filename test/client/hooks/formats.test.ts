// The editing of a settings file's text.
import { parse } from "jsonc-parser";
import { describe, expect, test } from "vitest";
import { HOST_CONFIGS } from "../../../client/hooks/install/host-configs";
import { HOSTS } from "../../../shared/choices";

const THEIRS = { type: "command", command: "./lint.sh" };

function editorOf(host, more = {}) {
  const { format } = HOST_CONFIGS[host];
  const form = { host, home: "/state", shared: false, ...more };
  const method = (name) => (text?) => format[name]({ path: "settings", text }, form);
  return { add: method("withOurs"), remove: method("withoutOurs"), holds: method("holdsOurs") };
}

describe.for(HOSTS)("%s", (host) => {
  const [own, shared] = [editorOf(host), editorOf(host, { shared: true })];

  test("hooks are added once, and nothing is left without them", () => {
    const text = own.add();
    expect([own.holds(), own.holds(text)]).toEqual([false, true]);
    expect(own.add(text)).toBe(text);
    expect(own.remove(text).isBare).toBe(true);
  });

  test("the shared form names no path, and either form replaces the other", () => {
    expect(shared.add()).not.toMatch(/cli\.cjs|test -x/);
    expect(shared.add(own.add())).toBe(shared.add());
    expect(own.add(shared.add())).toBe(own.add());
  });
});

test.for([
  ["comments", '{\n  // mine\n  "theme": "dark" // last\n  /* end */\n}\n'],
  ["tabs, CRLF and a byte order mark", '\uFEFF{\r\n\t"theme": "dark",\r\n\t"list": [1,2]\r\n}'],
  ["one line", '{"theme":"dark"}'],
  ["hooks of its own", JSON.stringify({ hooks: { BeforeTool: [{ hooks: [THEIRS] }], Later: 1 }, z: 1 }, null, 4)],
])("a file with %s keeps its every byte", ([, text]) => {
  const { add, remove, holds } = editorOf("gemini");
  const installed = add(text);
  expect(Object.keys(parse(installed).hooks)).toContain("AfterAgent");
  if (text.includes("\r")) expect(installed).not.toMatch(/[^\r]\n|\n /);
  expect([holds(installed), add(installed)]).toEqual([true, installed]);
  expect(remove(installed)).toEqual({ text, isBare: false });
});

test("an outdated hook is mended in its place, and the person's hook in the same group outlives ours", () => {
  const { add, remove } = editorOf("claude");
  const settings = JSON.parse(add());
  const ours = { ...settings.hooks.Stop[0].hooks[0] };
  const [, waking] = settings.hooks.Stop;
  settings.hooks.Stop[0].hooks = [{ type: "command", command: "plan-auditor hook claude" }, THEIRS];
  settings.hooks.Retired = [{ hooks: [ours] }];

  const mended = add(JSON.stringify(settings, null, 2));
  const { Stop, Retired } = JSON.parse(mended).hooks;
  expect([Stop, Retired]).toEqual([[{ hooks: [ours, THEIRS] }, waking], undefined]);
  expect(JSON.parse(remove(mended).text)).toEqual({ hooks: { Stop: [{ hooks: [THEIRS] }] } });
});

test.for([
  ['{\n  "a": 1,\n}', /:3: invalid JSON.*\nRemove the trailing comma/],
  ["[]", /:1: the file's content is not an object/],
  ['{\n"hooks": {"Stop": {}}}', /:2: "hooks.Stop" is not a list/],
  ['{"hooks": {},\n"hooks": {}}', /:2: "hooks" is given twice/],
  ["[".repeat(100_000), /nesting is deeper/],
])("malformed settings are refused, and hold nothing to remove (%#)", async ([text, words]) => {
  const { add, holds } = editorOf("claude");
  const { code, message, hint } = await Promise.resolve(text)
    .then(add)
    .catch((error) => error);
  expect([code, `${message}\n${hint}`]).toEqual(["invalid_settings", expect.stringMatching(words)]);
  expect(holds(text)).toBe(false);
});
