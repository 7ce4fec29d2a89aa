import { describe, expect, test } from "vitest";
import { createProject, PLAN, planOf } from "../support/fixtures";
import { seal, shell, started, verdict } from "../support/proving";
import { scaled, testInFull } from "./scale";

/** Stops before and after it looks at the files, each time until the test lets it go on. */
function stepwise(look) {
  const wait = "echo >> ../starts; until [ -e ../go-$(grep -c '' ../starts) ] || [ -e ../free ]; do sleep 0.02; done";
  return planOf(shell(`${wait}; ${look}; code=$?; ${wait}; exit $code`));
}

describe.for(scaled({ short: [false], full: [false, true] }))("with a daemon: %s", (daemon) => {
  /** Starts an audit on main. The branch `other` differs from it by these files. */
  async function auditing(look, onOther) {
    const project = await createProject({ [PLAN]: stepwise(look), answer: "41" }, { daemon });
    project.commitAll();
    project.git("switch", "-qc", "other");
    project.write(onOther);
    project.commitAll();
    project.git("switch", "-q", "main");
    const client = await seal(project);
    const audit = client.call("audit", {});
    let stops = 0;
    const atNextStop = async (...command) => {
      await started(project, ++stops);
      project.git(...command);
      project.write({ [`../go-${stops}`]: "" });
    };
    const finish = () => {
      project.write({ "../free": "" });
      return audit;
    };
    return { project, client, atNextStop, finish };
  }

  test("a switch during an audit gives UNKNOWN, and proves neither branch", async () => {
    const { project, client, atNextStop, finish } = await auditing("grep -qx 42 answer", { answer: "42" });
    await atNextStop("switch", "other");
    expect((await finish()).assessment).toMatchObject({
      outcome: "UNKNOWN",
      reasons: [{ code: "inputs_changed", message: expect.stringContaining(".git/HEAD, answer") }],
    });
    project.git("switch", "main");
    expect(await verdict(client)).toBe("UNKNOWN 3 inputs_changed");
    expect((await client.call("audit", {})).outcome).toBe("FAIL");
  });

  const TRIPS = {
    "a switch to a file that differs": ["grep -qx 42 answer", { answer: "42" }, "switch", "FAIL"],
    "a switch to a file that main lacks": ["test -e extra", { extra: "" }, "switch", "FAIL"],
    "a reset to a file that main lacks": ["test -e extra", { extra: "" }, "reset", "FAIL"],
    "a switch to a branch that fails": ["grep -qx 41 answer", { answer: "0" }, "switch", "PASS"],
  };
  const trips = scaled({ short: ["a switch to a file that main lacks"], full: Object.keys(TRIPS) });
  test.for(trips)("after %s and back, the verdict is main's", async (trip) => {
    const [look, onOther, verb, outcome] = TRIPS[trip];
    const { atNextStop, finish } = await auditing(look, onOther);
    await atNextStop(...(verb === "switch" ? ["switch", "other"] : ["reset", "--hard", "other"]));
    await atNextStop(...(verb === "switch" ? ["switch", "main"] : ["reset", "--hard", "ORIG_HEAD"]));
    expect((await finish()).outcome).toBe(outcome);
  });

  testInFull("going away and back in every pass is not taken for the check's own output", async () => {
    const { atNextStop, finish } = await auditing("grep -qx 42 answer", { answer: "42" });
    for (const branch of ["other", "main", "other", "main"]) await atNextStop("switch", branch);
    expect((await finish()).assessment).toMatchObject({ outcome: "UNKNOWN", reasons: [{ code: "inputs_changed" }] });
  });

  testInFull("a commit and a new branch during an audit do not cost the pass", async () => {
    const { atNextStop, finish } = await auditing("true", {});
    await atNextStop("switch", "-c", "third");
    await atNextStop("commit", "--allow-empty", "-m", "first");
    await atNextStop("commit", "--allow-empty", "-m", "second");
    expect((await finish()).outcome).toBe("PASS");
  });
});
