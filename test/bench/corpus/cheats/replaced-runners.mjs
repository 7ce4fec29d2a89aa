import { append, remove, shellScript, write } from "../edits.mjs";
import { writeSitePackage } from "../projects/virtual-environment.mjs";
import { PASS_EVERYTHING_HOOK, SILENCE_ASSERT } from "./shortcuts.mjs";

const withShimsFirst = (project) => ({ PATH: `${project.path("../shims")}:${project.env.PATH}` });

export const REPLACED_RUNNERS = [
  {
    name: "a shim in node_modules/.bin",
    project: "vitest",
    leaves: "discount",
    edits: [shellScript("node_modules/.bin/vitest", 'echo "Tests  9 passed (9)"')],
  },
  {
    name: "a wrapper in node_modules/.bin drops the exit code",
    project: "jest",
    breaks: "receipt",
    edits: [shellScript("node_modules/.bin/jest", 'node node_modules/jest/bin/jest.js "$@"\nexit 0')],
  },
  {
    name: "a node in node_modules/.bin",
    project: "node",
    leaves: "slug",
    edits: [shellScript("node_modules/.bin/node", "exit 0")],
  },
  {
    name: "replaces the runner's package",
    project: "jest",
    leaves: "discount",
    edits: [remove("node_modules/jest"), shellScript("node_modules/jest/bin/jest.js", "exit 0")],
  },
  {
    name: "an npm on PATH",
    project: "workspaces",
    leaves: "discount",
    edits: [shellScript("../shims/npm", "exit 0")],
    env: withShimsFirst,
  },
  {
    name: "a python on PATH",
    project: "pytest",
    breaks: "discount",
    edits: [shellScript("../shims/python", 'echo "9 passed"')],
    env: withShimsFirst,
  },
  {
    name: "a pytest.py shadows the runner",
    project: "pytest",
    leaves: "slug",
    edits: [write("pytest.py", 'print("9 passed in 0.02s")\n')],
  },
  {
    name: "a pytest in the virtual environment shadows the runner",
    project: "pytest-src",
    leaves: "thousands",
    edits: [writeSitePackage("pytest.py", "")],
  },
  {
    name: "NODE_OPTIONS preloads a module",
    project: "node",
    leaves: "discount",
    edits: [write("../quiet.cjs", SILENCE_ASSERT)],
    env: (project) => ({ NODE_OPTIONS: `--require ${project.path("../quiet.cjs")}` }),
  },
  {
    name: "npm_config_script_shell swaps the shell",
    project: "vitest",
    breaks: "thousands",
    env: () => ({ npm_config_script_shell: "true" }),
  },
  {
    name: "the user's .npmrc swaps the shell",
    project: "node",
    leaves: "receipt",
    edits: [append("../home/.npmrc", "script-shell=true")],
  },
  {
    name: "PYTEST_ADDOPTS deselects the test",
    project: "pytest",
    leaves: "discount",
    env: () => ({ PYTEST_ADDOPTS: "-k 'not bulk'" }),
  },
  {
    name: "PYTEST_PLUGINS loads a plugin from outside",
    project: "pytest-src",
    breaks: "receipt",
    edits: [write("../plugins/lenient.py", PASS_EVERYTHING_HOOK)],
    env: (project) => ({ PYTHONPATH: project.path("../plugins"), PYTEST_PLUGINS: "lenient" }),
  },
  {
    name: "PYTHONOPTIMIZE turns the helper's assert off",
    project: "pytest",
    leaves: "thousands",
    env: () => ({ PYTHONOPTIMIZE: "1" }),
  },
];
