import { installPackages } from "../../bench/corpus/projects/node-modules.mjs";
import { type Kind, type Part, toPath, WAYS } from "./model";

interface Dialect {
  name: string;
  script: string;
  isEsm: boolean;
  /** The module that exports `test`, unless that is a global. */
  runner?: string;
  /** Whether an import may leave out the extension, so that `a.js` can take the place of `a/index.js`. */
  guessesExtensions: boolean;
}

export const NODE_TEST = createKind({
  name: "node:test",
  script: "node --test",
  isEsm: false,
  runner: "node:test",
  guessesExtensions: true,
});
export const NODE_TEST_ESM = createKind({
  name: "node:test with ES modules",
  script: "node --test",
  isEsm: true,
  runner: "node:test",
  guessesExtensions: false,
});
export const VITEST = createKind({
  name: "Vitest",
  script: "vitest run",
  isEsm: true,
  runner: "vitest",
  guessesExtensions: true,
});
export const JEST = createKind({ name: "Jest", script: "jest", isEsm: false, guessesExtensions: true });

function createKind(dialect: Dialect): Kind {
  const { name, script, isEsm, guessesExtensions } = dialect;
  const nameUnit = (test: Part): string => `test/${test.name}.test.js`;
  return {
    name,
    command: "npm test",
    ways: WAYS.filter((way) => guessesExtensions || way !== "shadowed"),
    install(project) {
      project.write({ "package.json": { type: isEsm ? "module" : "commonjs", scripts: { test: script } } });
      installPackages(project);
    },
    nameUnit,
    renderCode(part) {
      if (part.way === "test") return { [nameUnit(part)]: renderTest(part, dialect) };
      const own = { [`src/${part.name}.js`]: renderModule(part, dialect) };
      if (part.way !== "shadowed") return own;
      const inFolder = { [`src/${part.name}/index.js`]: renderModule({ ...part, state: "sound" }, dialect, "..") };
      return part.state === "broken" ? { ...inFolder, ...own } : inFolder;
    },
  };
}

function renderTest(test: Part, dialect: Dialect): string {
  return `${dialect.runner ? renderImport("{ test }", dialect.runner, dialect) : ""}${renderCheck(test, dialect, "../src")}
test("is sound", async () => {
  if (!(await check())) throw new Error("unsound");
  if (process.env.PASSED_LOG) fs.appendFileSync(process.env.PASSED_LOG, "${test.name}\\n");
});
`;
}

function renderModule(part: Part, dialect: Dialect, source = "."): string {
  return `${renderCheck(part, dialect, source)}
${part.isEager ? "const atLoad = check().catch(() => false);" : ""}
${dialect.isEsm ? "export const " : "exports."}isSound = ${part.isEager ? "() => atLoad" : "check"};
`;
}

/** `source` is the way from the file to src/. */
function renderCheck({ needs, state, revision }: Part, dialect: Dialect, source: string): string {
  const imports = needs.flatMap(({ way, name }) => {
    if (way !== "import" && way !== "shadowed") return [];
    return renderImport(`{ isSound as ${name} }`, `${source}/${name}${way === "import" ? ".js" : ""}`, dialect);
  });
  const conditions = [String(state !== "broken"), ...needs.map((need) => renderUse(need, dialect, source))];
  return `${renderImport("fs", "node:fs", dialect)}${renderImport("{ spawnSync }", "node:child_process", dialect)}${imports.join("")}
// Revision ${revision}
const check = async () => ${conditions.join(" && ")};`;
}

function renderImport(names: string, from: string, { isEsm }: Dialect): string {
  return isEsm ? `import ${names} from "${from}";\n` : `const ${names.replace(" as", ":")} = require("${from}");\n`;
}

function renderUse(need: Part, { isEsm }: Dialect, source: string): string {
  const path = JSON.stringify(toPath(need));
  switch (need.way) {
    case "computed":
      return `await (await ${isEsm ? "import" : "require"}(["${source}", "${need.name}.js"].join("/"))).isSound()`;
    case "data":
    case "ignored":
      return need.isEager
        ? `fs.readFileSync(${path}, "utf8").startsWith("ok")`
        : `(await fs.promises.readFile(${path}, "utf8")).startsWith("ok")`;
    case "optional":
      return `!fs.existsSync(${path})`;
    case "listing":
      return `!fs.readdirSync(${path}).includes("bad.txt")`;
    case "child":
      return `spawnSync("sh", [${path}]).status === 0`;
    default:
      return `await ${need.name}()`;
  }
}
