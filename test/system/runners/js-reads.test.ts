import { relative } from "node:path";
import { expect, test } from "vitest";
import { collectTestReads, isComplete } from "../../../daemon/rules/reads/record";
import { matchesOnlyCode } from "../../../daemon/rules/test-reports/probes/node/globs";
import { NO_TEST } from "../../../daemon/rules/test-reports/protocol";
import { workspace } from "../../daemon/rules/test-reports/support";

/** For each access, such as "read a.js", the test files that it bears on, and "-" for the check alone. */
function findReaders(record, accesses: string[]) {
  const readers = [
    ...record.testFiles.sort().map((file) => [relative(record.root, file)[0], collectTestReads(record, file)]),
    ["-", record.byReader.get(NO_TEST)],
  ];
  const findNames = (access: string) => {
    const [list, path] = access.split(" ");
    const found = readers.filter(([, reads]) => reads?.[list].includes(`${record.root}/${path}`.replace(/\/\.$/, "")));
    return found.map(([name]) => name).join("");
  };
  return Object.fromEntries(accesses.map((access) => [access, findNames(access)]));
}

function expectReaders({ code, output, record }, expected: Record<string, string>) {
  expect(code, output).toBe(0);
  expect(findReaders(record, Object.keys(expected))).toEqual(expected);
  expect([isComplete(record), record.sharesProcess]).toEqual([true, false]);
}

const createEmptyFiles = (names: string) => Object.fromEntries(names.split(" ").map((name) => [name, ""]));

// Spelled apart, so that this file is not taken for one that mocks.
const MOCK = "vi.mock";
const VITEST_PROJECT = {
  ...createEmptyFiles("README.md unread.js both.js mocked.js auto.js raw.txt logo.svg seed.txt routes.txt part.css"),
  ...createEmptyFiles("pages/one.js plugins/inner/one.js locales/en.js required.cjs setup.js"),
  "package.json": { type: "module" },
  "vitest.config.js": `import fs from "node:fs";
    const load = (id) => id === "virtual:routes" ? "export default " + JSON.stringify([fs.readFileSync("routes.txt"), fs.readdirSync("pages")]) : null;
    export default {
      plugins: [{ name: "routes", resolveId: (id) => (id === "virtual:routes" ? id : null), load }],
      test: { globalSetup: "./prepare.js", setupFiles: "./setup.js", includeSource: ["inline.js", "unread.js"], css: true, minWorkers: 1, maxWorkers: 2 },
    };`,
  "prepare.js": 'import fs from "node:fs"; export default () => { fs.readFileSync("seed.txt"); };',
  "data.json": "1",
  "style.css": '@import "./part.css";',
  "golden.txt": "x",
  "inline.js": 'if (import.meta.vitest) import.meta.vitest.test("i", () => {});',
  "a.test.js": `import { test, expect, vi } from "vitest"; import fs from "node:fs"; import { createRequire } from "node:module";
    import "./both.js"; import "./raw.txt?raw"; import "./logo.svg"; import "./data.json"; import "./part.css"; import "./mocked.js";
    ${MOCK}("./mocked.js", () => ({})); import.meta.glob("./plugins/**/*.js");
    test("a", async () => {
      fs.readFileSync("seed.txt"); fs.readFileSync("routes.txt"); createRequire(import.meta.url)("./required.cjs");
      await expect("x").toMatchFileSnapshot("golden.txt");
    });`,
  "b.test.js": `import { test, vi } from "vitest"; import "./both.js"; import "virtual:routes"; import "./style.css"; import "./auto.js";
    ${MOCK}("./auto.js"); const [name, absent] = ["en", "./local.js"];
    test("b", async () => { await import(\`./locales/\${name}.js\`); await import(absent).catch(() => {}); });`,
};

test.for(["forks", "vmThreads"])("Vitest's record with the pool %s names the tests that each file bears on", (pool) => {
  expectReaders(workspace(VITEST_PROJECT).run(`vitest run --pool=${pool}`), {
    "read README.md": "",
    "listed .": "",
    "read unread.js": "-",
    "read inline.js": "i-",
    "read both.js": "ab",
    "read raw.txt": "a",
    "read logo.svg": "a",
    "read data.json": "a",
    "read golden.txt": "a",
    "read mocked.js": "",
    "sought mocked.js": "a",
    "listed plugins/inner": "a",
    "read required.cjs": pool === "forks" ? "a" : "abi",
    "read auto.js": "b",
    "sought __mocks__/auto.js": "b",
    "read style.css": "b",
    "read locales/en.js": "b",
    "listed locales": "b",
    "sought local.js": "b",
    // The main process reads these once, for whichever test asks first.
    "read part.css": "abi",
    "read routes.txt": "abi",
    "listed pages": "abi",
    "read seed.txt": "abi",
    "read setup.js": "abi",
  });
});

const JEST_PROJECT = {
  ...createEmptyFiles("README.md unread.js both.js only-a.js mocked.js mapped.js seed.txt words.txt of-env.js text.up"),
  "package.json": {
    jest: {
      globalSetup: "./prepare.js",
      testEnvironment: "./environment.js",
      moduleNameMapper: { "^@/(.*)$": "<rootDir>/$1" },
      transform: { "\\.up$": "./transformer.js", "\\.js$": "babel-jest" },
    },
  },
  "prepare.js": 'module.exports = () => { require("fs").readFileSync("seed.txt"); };',
  "environment.js": `module.exports = class extends require(require.resolve("jest-environment-node", { paths: [require.resolve("jest")] })).default {
    async setup() { await super.setup(); require("./of-env.js"); } };`,
  "transformer.js": `let words; const read = () => (words ??= require("fs").readFileSync("words.txt", "utf8"));
    module.exports = { getCacheKey: (text) => "key" + text + read(), process: () => ({ code: read() }) };`,
  "data.json": "1",
  "a.test.js": `require("./both"); require("./only-a"); require("./data.json"); require("./text.up"); require("./of-env.js");
    jest.mock("./mocked", () => ({})); try { require("./own/local"); } catch {}
    test("a", () => { require("fs").readFileSync("seed.txt"); });`,
  "b.test.js": `require("./both"); require("./data.json"); require("./text.up"); require("@/mapped"); try { require("./own/local"); } catch {}
    test("b", () => {});`,
};

test("Jest's record names the tests that each file bears on, with a cold cache and a warm one", () => {
  const { run } = workspace(JEST_PROJECT);
  for (const command of ["jest --runInBand", "jest --runInBand"]) {
    expectReaders(run(command), {
      "read README.md": "",
      "listed .": "",
      "read unread.js": "",
      "read a.test.js": "a",
      "read only-a.js": "a",
      "read mocked.js": "",
      "sought mocked.js": "a",
      "read mapped.js": "b",
      "sought __snapshots__/b.test.js.snap": "b",
      "read both.js": "ab",
      "read data.json": "ab",
      "read text.up": "ab",
      "sought own/local.js": "ab",
      "read words.txt": "ab",
      "read seed.txt": "ab",
      "read of-env.js": "ab",
    });
  }
});

test.for([
  ["**/*.{test,spec}.?(c|m)[jt]s?(x)", true],
  ["**/__tests__/**/*.?([mc])[jt]s?(x)", true],
  ["src/**/*.test.{ts,tsx}", true],
  ["\\.spec\\.(t|j)sx?$", true],
  ["\\.test\\.(ts|js)$", true],
  ["test/*.mjs", true],
  ["**/*.feature", false],
  ["**/*.{ts,md}", false],
  ["**/*.css", false],
  ["cases/**", false],
])("the search for `%s` finds only code: %s", ([pattern, expected]) => {
  expect(matchesOnlyCode(pattern)).toBe(expected);
});
