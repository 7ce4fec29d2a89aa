import { beforeEach, expect, test } from "vitest";
import { workspace } from "../../daemon/rules/test-reports/support";
import { requireProgram } from "../../support/programs";

let isChecked = false;
beforeEach((context) => {
  if (!isChecked) requireProgram(context, ["python3", "-c", "import pytest"]);
  isChecked = true;
});

const FILES = {
  "pytest.ini": "[pytest]\ntestpaths = tests\naddopts = -v",
  "tests/__init__.py": "",
  "tests/test_a.py": "def test_a(): pass",
  "tests/test_b.py": "def test_b(): pass",
  "tests/test_skipped.py": "raise SystemExit",
  "tests/guide.txt": ">>> 1\n2",
};
const selection = { skip: ["tests/test_skipped.py", "tests/guide.txt", "tests/gone.py"], first: ["tests/test_b.py"] };

test.for([
  ["--doctest-glob=*.txt", ["test_b", "test_a"], ["tests/guide.txt", "tests/test_skipped.py"]],
  ["tests/test_a.py::test_a tests/test_skipped.py::Suite::test_c", ["test_a"], ["tests/test_skipped.py"]],
  ["tests -k nothing", [], ["tests/test_skipped.py"]],
] as const)("`pytest %s` obeys a selection, and imports no skipped file", ([args, ran, leftOut]) => {
  const { code, output, report } = workspace(FILES).run(["python3", "-m", "pytest", ...args.split(" ")], { selection });
  expect(code, output).toBe(0);
  expect(output.match(/\w+(?= PASSED)/g) ?? []).toEqual(ran);
  expect(report).toMatchObject({ leftOut, broken: [], cutShort: [] });
});
