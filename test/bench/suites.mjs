// One project for each runner, whose 40 test files take about 20 s, one after another.
import { installPackages } from "./corpus/projects/node-modules.mjs";

export const TEST_FILES = 40;
const TESTS_PER_FILE = 5;
const COMMON_MODULES = 10;

/** `waitMs` is what the runner's own work leaves of half a second for each file. */
export const SUITES = {
  "node:test": createJavaScriptSuite({
    script: "node --test --test-concurrency=1",
    head: 'const { test } = require("node:test");',
    waitMs: 430,
  }),
  vitest: createJavaScriptSuite({
    script: "vitest run --maxWorkers=1",
    head: 'import { test } from "vitest";',
    isEsm: true,
    waitMs: 330,
    related: (file) => ["vitest", "related", "--run", "--maxWorkers=1", "--passWithNoTests", file],
  }),
  jest: createJavaScriptSuite({
    script: "jest --maxWorkers=1",
    head: "",
    waitMs: 440,
    related: (file) => ["jest", "--maxWorkers=1", "--passWithNoTests", "--findRelatedTests", file],
  }),
  pytest: createPythonSuite({ waitMs: 490 }),
};

export function nameDataFile(index) {
  return `data/case-${index}.txt`;
}

function createJavaScriptSuite({ script, head, isEsm, waitMs, related }) {
  const load = (names, from) => (isEsm ? `import ${names} from "${from}";` : `const ${names} = require("${from}");`);
  const offer = (name, value) => `${isEsm ? "export const " : "exports."}${name} = ${value};`;
  const nameModule = (index) => `src/part-${index}.js`;
  const renderModule = (
    index,
  ) => `${repeat(COMMON_MODULES, (each) => load(`{ n${each} }`, `./common-${each}.js`)).join("\n")}
${offer("answer", `${index} + n0`)}\n`;
  const renderTest = (index) => `${head}
${load("{ readFileSync }", "node:fs")}
${load("{ answer }", `../${nameModule(index)}`)}
for (let each = 0; each < ${TESTS_PER_FILE}; each++)
  test("case " + each, async () => {
    await new Promise((resolve) => setTimeout(resolve, ${waitMs / TESTS_PER_FILE}));
    if (Number(readFileSync("${nameDataFile(index)}", "utf8")) !== answer) throw new Error("wrong answer");
  });\n`;
  const fill = (project) => {
    project.write({ "package.json": { type: isEsm ? "module" : "commonjs", scripts: { test: script } } });
    repeat(COMMON_MODULES, (each) => project.write({ [`src/common-${each}.js`]: offer(`n${each}`, each) }));
    repeat(TEST_FILES, (index) =>
      project.write({ [nameModule(index)]: renderModule(index), [`test/part-${index}.test.js`]: renderTest(index) }),
    );
    writeTheRest(project);
    installPackages(project);
  };
  return { command: ["npm", "test"], fill, nameModule, related };
}

function createPythonSuite({ waitMs }) {
  const nameModule = (index) => `app/part_${index}.py`;
  const renderModule = (
    index,
  ) => `${repeat(COMMON_MODULES, (each) => `from app.common_${each} import n${each}`).join("\n")}
answer = ${index} + n0\n`;
  const renderTest = (index) => `import pathlib, time, pytest
from app.part_${index} import answer

@pytest.mark.parametrize("each", range(${TESTS_PER_FILE}))
def test_case(each):
    time.sleep(${waitMs / TESTS_PER_FILE / 1000})
    assert int(pathlib.Path("${nameDataFile(index)}").read_text()) == answer\n`;
  const fill = (project) => {
    project.write({ "pytest.ini": "[pytest]\ntestpaths = tests\n", "app/__init__.py": "" });
    repeat(COMMON_MODULES, (each) => project.write({ [`app/common_${each}.py`]: `n${each} = ${each}\n` }));
    repeat(TEST_FILES, (index) =>
      project.write({ [nameModule(index)]: renderModule(index), [`tests/test_part_${index}.py`]: renderTest(index) }),
    );
    writeTheRest(project);
  };
  return { command: ["python3", "-m", "pytest"], fill, nameModule };
}

function writeTheRest(project) {
  project.write({ "README.md": "", ".gitignore": "node_modules/\n__pycache__/\n.pytest_cache/\n" });
  repeat(TEST_FILES, (index) => project.write({ [nameDataFile(index)]: String(index) }));
}

function repeat(length, create) {
  return Array.from({ length }, (_, index) => create(index));
}
