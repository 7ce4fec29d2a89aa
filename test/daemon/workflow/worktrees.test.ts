import { expect, test } from "vitest";
import { nameCheckout } from "../../../daemon/state/context/places";
import { parseStatus } from "../../../daemon/workflow/worktrees/capture";
import { findCauses } from "../../../daemon/workflow/worktrees/causes";
import { selectPlans } from "../../../daemon/workflow/worktrees/plans";
import { findObstacle, pickCandidate } from "../../../daemon/workflow/worktrees/source";

test("a checkout is named by as much of its path as tells it apart", () => {
  const tops = ["/src/shop", "/src/cart", "/codex/a1/shop", "/shop"];
  expect(tops.map((top) => nameCheckout(top, tops))).toEqual(["src/shop", "cart", "a1/shop", "/shop"]);
});

test.for([
  ["1 .M N... 100644 100644 100644 a a with space.txt", "edited with space.txt"],
  ["1 D. N... 100644 000000 000000 a 0 gone", "staged gone"],
  ["u UU N... 100644 100644 100644 100644 a b c both", "unresolved both"],
  ["? new\nline", "untracked new\nline"],
  ["1 .M N... 100644 100644 100644 a a node_modules/tracked.js", "edited node_modules/tracked.js"],
  ["? node_modules", undefined],
  ["? src/__pycache__/a.pyc", undefined],
  ["? .claude/worktrees/nested/", undefined],
  ["? app/.plan-auditor/plan.json", undefined],
  ["1 A. N... 000000 100644 100644 0 a .plan-auditor/plan.json", undefined],
])("the status line %j is %j", ([line, wanted]) => {
  const { files } = parseStatus(`# branch.oid (initial)\0${line}\0`);
  expect(files.map(({ kind, path }) => `${kind} ${path}`)).toEqual(wanted ? [wanted] : []);
});

const has = (some: string, letters: string) => [...letters].every((letter) => some.includes(letter));

test.for<[string, (some: string) => boolean, string[]]>([
  ["one fails alone", (some) => has(some, "c"), ["c"]],
  ["two each fail alone", (some) => has(some, "b") || has(some, "i"), ["b", "i"]],
  ["a pair fails", (some) => has(some, "bi"), ["bi"]],
  ["three fail", (some) => has(some, "aej"), ["aej"]],
  ["one fails alone, and so does a pair", (some) => has(some, "ab") || has(some, "j"), ["j"]],
  ["only all fail", (some) => some.length === 10, ["abcdefghij"]],
  ["it failed before them", () => true, ["abcdefghij since base"]],
  ["it failed before all but an older one", (some) => some !== "d", ["abcefghij since base"]],
  ["one mends it, and another breaks it again", (some) => !has(some, "c") || has(some, "h"), ["h"]],
  ["one mends it, and two break it again", (some) => !has(some, "c") || has(some, "hi"), ["chi"]],
])("the cause when %s", async ([, fails, wanted]) => {
  const causes = await findCauses([..."abcdefghij"], {
    failsIn: async (some) => fails(some.join("")),
    findFailingBase: async () => (fails("") ? "base" : undefined),
  });
  expect(causes.map(({ members, commit }) => members.join("") + (commit ? ` since ${commit}` : ""))).toEqual(wanted);
});

test("one that fails alone among ten is found in a few runs", async () => {
  const tried = new Set();
  const failsIn = async (some) => tried.add(some.join("")) && some.includes("g");
  expect(await findCauses([..."abcdefghij"], { failsIn, findFailingBase: async () => undefined })).toEqual([
    { members: ["g"] },
  ]);
  expect(tried.size).toBeLessThan(8);
});

function candidate(name: string, hasPackages: boolean, paths: string[] = [], prefix = "") {
  const differences = paths.map((path) => ({ path, isRemoved: false, isSubmodule: path === "vendor" }));
  return { name, prefix, hasPackages, differences, gaps: [] };
}

test.for<[string, ReturnType<typeof candidate>[], string, RegExp?]>([
  ["the only one with packages", [candidate("main", false), candidate("a", true, ["x.js"])], "a"],
  ["the one with the merged lock file", [candidate("main", true, ["yarn.lock"]), candidate("a", true)], "a"],
  ["the one with the merged manifest", [candidate("main", true, ["package.json"]), candidate("a", true)], "a"],
  ["any, if nothing is installed", [candidate("main", false, ["uv.lock"])], "main"],
  ["one whose other project differs", [candidate("main", true, ["api/uv.lock"], "web")], "main"],
  [
    "none, if the lock file is new",
    [candidate("main", true, ["uv.lock"], "web"), candidate("a", false)],
    "main",
    /uv.lock/,
  ],
  ["none, if a submodule moves", [candidate("main", false, ["vendor"])], "main", /submodule vendor/],
])("the packages come from %s", ([, candidates, name, obstacle = /^$/]) => {
  const picked = pickCandidate(candidates);
  expect([picked.name, findObstacle(picked) ?? ""]).toEqual([name, expect.stringMatching(obstacle)]);
});

test("a merge is held to its members' plans, each once, and always to the permanent one", () => {
  const held = (plan_id: string, sealed_at: string, permanent = false) => ({
    seal: { plan_id, sealed_at },
    plan: { hash: sealed_at, contract: { permanent } },
    actor: "operator",
  });
  const [main, tasked, amended, emptied, unused] = [true, false, false, false, false].map((isMain) => ({ isMain }));
  const holdings = new Map([
    [main, [held("gate", "1", true), held("chore", "1")]],
    [tasked, [held("gate", "1", true), held("task", "2")]],
    [amended, [held("gate", "3", true)]],
    [emptied, []],
  ]);
  const select = (...members) => selectPlans(holdings, members).map(({ seal }) => seal.plan_id + seal.sealed_at);
  expect([select(tasked), select(tasked, amended), select(emptied), select(unused)]).toEqual([
    ["gate1", "task2"],
    ["task2", "gate3"],
    ["gate1"],
    ["gate1", "chore1"],
  ]);
});
