import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { ADDER, audited, GUTTED, MENDED, sealedAdder, TESTS } from "../support/adder";
import { createProject, eventually, PLAN, planOf } from "../support/fixtures";
import { requireProgram } from "../support/programs";
import { shell, started } from "../support/proving";

const RED_FIRST = { must_fail_first: true };

test("a copy links to the installed packages, and its workspace packages are its own", async () => {
  const project = await createProject({
    ".gitignore": "node_modules",
    "node_modules/dependency/index.js": "",
    "packages/sum/index.js": "module.exports = 1",
  });
  symlinkSync("../packages/sum", project.path("node_modules/sum"));
  const script = `console.log(require.resolve("dependency")); process.exit(require("sum") === 2 ? 0 : 1)`;
  const plan = planOf(shell(`node -e '${script}' >> ${project.base}/found`));
  Object.assign(plan.steps[0], RED_FIRST);
  project.write({ [PLAN]: plan });
  await project.ok("plan verify --no-baseline");
  project.write({ "packages/sum/index.js": "module.exports = 2" });
  expect(await audited(project)).toBe("PASS 0 exit_code red_first");
  expect(project.read("../found")).toBe(`${project.path("node_modules/dependency/index.js")}\n`.repeat(2));
});

test("a copy's tests import the copy, though the package is installed as editable", async (context) => {
  requireProgram(context, ["python3", "-c", "import pytest, venv"]);
  const plan = planOf({ type: "pytest" });
  Object.assign(plan.steps[0], RED_FIRST);
  const project = await createProject({
    ".gitignore": ".venv\n.pytest_cache",
    "src/shop/__init__.py": "PRICE = 1",
    [PLAN]: plan,
  });
  execFileSync("python3", ["-m", "venv", "--without-pip", "--system-site-packages", project.path(".venv")]);
  const [version] = readdirSync(project.path(".venv/lib"));
  project.write({ [`.venv/lib/${version}/site-packages/__editable__.shop.pth`]: project.path("src") });
  await project.ok("plan verify");
  project.write({
    "src/shop/__init__.py": "PRICE = 2",
    "tests/test_shop.py": "import shop\ndef test_price(): assert shop.PRICE == 2",
  });
  expect(await audited(project)).toBe("PASS 0 named_tests red_first");
});

test("what a replay writes, and does with git, stays in its copy", async () => {
  const project = await sealedAdder({
    ".gitignore": "out\n",
    "out/log": "",
    [PLAN]: planOf(shell("echo run >> out/log; git tag -f t$$; node --test")),
  });
  project.write({ ...MENDED, ...GUTTED });
  expect(await audited(project)).toBe("PASS 0 named_tests replayed");
  expect([project.read("out/log"), project.git("tag").split("\n").length, project.read(TESTS)]).toEqual([
    "run\n",
    1,
    GUTTED[TESTS],
  ]);
});

test.for(["SIGINT", "SIGKILL"])("a copy is removed after %s", async (signal) => {
  const project = await createProject(ADDER);
  const temporary = project.path("../tmp");
  mkdirSync(temporary);
  project.write({
    [PLAN]: planOf(shell(`pwd > ${project.base}/copy; echo $$ >> ${project.base}/starts; exec sleep 600`)),
  });
  const { child, done } = project.spawn("plan verify", { env: { TMPDIR: temporary } });
  await started(project);
  expect(existsSync(project.read("../copy").trim()) && project.read("../copy").startsWith(temporary)).toBe(true);
  child.kill(signal);
  await done;
  await eventually(() => readdirSync(temporary)).toEqual([]);
});
