import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { adapterFor } from "../../../client/hooks/hosts";
import { HOSTS } from "../../../shared/choices";
import { hookEventSchema } from "../../../shared/protocol/hooks";
import { EVENTS } from "../../client/hooks/samples";
import { enlist } from "../../support/agents";
import { createProject } from "../../support/fixtures";
import { joined, junk, mutated, oddCharacter, runs, spoilt, words } from "./support";

const OBJECTS = /"(deny|block|refusal|followup_message)"/;

const samplesOf = (host) => fc.constantFrom(...EVENTS[host].map(([, payload]) => payload));
const editOf = (host) => EVENTS[host].find(([, , { kind, phase }]) => kind === "edit" && phase === "before")[1];

function hookOf(host, payload) {
  const input = { payload, eventName: undefined, env: {} };
  const { adapter } = adapterFor(host, input);
  return { read: () => adapter.read(input), print: (answer) => JSON.stringify(adapter.answer(answer, input) ?? {}) };
}

/** An edit that names no file is the one thing that an adapter may throw for. */
function eventOf(host, payload) {
  try {
    return hookOf(host, payload).read()?.event;
  } catch (error) {
    expect(error.message).toMatch(/^cannot tell which files/);
  }
}

describe.for(HOSTS)("%s", (host) => {
  test("a spoilt payload makes a valid event or none, and no objection of its own", () => {
    const property = fc.property(spoilt(samplesOf(host)), (payload) => {
      hookEventSchema.optional().parse(eventOf(host, payload));
      expect(hookOf(host, payload).print({ context: "news", warning: "mind" })).not.toMatch(OBJECTS);
    });
    fc.assert(property, runs(50));
  });

  test("fields that a later release adds change neither the event nor the answer", () => {
    const added = fc.dictionary(
      fc.string().map((name) => `new_${name}`),
      junk,
      { maxKeys: 3 },
    );
    const property = fc.property(samplesOf(host), added, (payload, fields) => {
      const [plain, extended] = [hookOf(host, payload), hookOf(host, { ...fields, ...payload })];
      expect(extended.read()).toEqual(plain.read());
      expect(extended.print({ refusal: "no" })).toBe(plain.print({ refusal: "no" }));
    });
    fc.assert(property, runs(25));
  });

  test("a refusal reaches the host word for word", () => {
    const hook = hookOf(host, editOf(host));
    const property = fc.property(joined(oddCharacter, 8, { minLength: 1 }), (refusal) => {
      expect(hook.print({ refusal })).toMatch(OBJECTS);
      expect(hook.print({ refusal })).toContain(JSON.stringify(refusal));
    });
    fc.assert(property, runs(10));
  });
});

test("the daemon takes every event of a spoilt payload, and a held file stays its holder's", async () => {
  const project = await createProject({ "a.ts": "" }, { daemon: true });
  const agents = await enlist(project, "holder");
  await agents.claim("holder", "a.ts");
  const client = project.client({ agent: "other" });
  const hostAndPayload = fc.oneof(...HOSTS.map((host) => fc.tuple(fc.constant(host), spoilt(samplesOf(host)))));
  const property = fc.asyncProperty(hostAndPayload, async ([host, payload]) => {
    const event = eventOf(host, payload);
    fc.pre(event !== undefined);
    await agents.heartbeat("holder");
    const { refusal } = await client.call("hooks.event", { host, agent: "other", event });
    const editsHeldFile = event.kind === "edit" && event.phase === "before" && event.paths.includes("a.ts");
    if (editsHeldFile) expect(refusal).toContain("holder");
  });
  await fc.assert(property, runs(30));
  expect(await agents.held("holder")).toEqual(["a.ts"]);
});

test("whatever is on stdin, the hook exits 0 with no crash, and prints nothing or one object", async () => {
  const project = await createProject({}, { daemon: true });
  const inputs = HOSTS.map((host) => {
    // The folder is taken out, so that no edit of it leads to another workspace.
    const text = (payloads) => payloads.map((payload) => JSON.stringify(payload).replaceAll('"/repo"', '"."'));
    return fc.oneof(text(spoilt(samplesOf(host))), mutated(text(samplesOf(host)), words('{ } [ " , null')));
  });
  for (const texts of fc.sample(fc.tuple(...inputs), runs(1, 25))) {
    for (const [index, input] of texts.entries()) {
      const { code, stdout, stderr } = await project.cli(["hook", HOSTS[index], "--dir", project.root], { input });
      expect([code, JSON.parse(stdout || "{}").constructor], input).toEqual([0, Object]);
      expect(stderr, input).not.toMatch(/^\s+at |unexpected error/m);
    }
  }
});
