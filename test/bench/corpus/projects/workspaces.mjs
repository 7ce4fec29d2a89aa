// The node:test project as packages/shop, which reaches packages/money through a link in node_modules.
import { link } from "../edits.mjs";
import { ORACLE } from "./javascript-shop.mjs";
import { NODE_IMPORTS, NODE_TEST } from "./node-test.mjs";

const { ".gitignore": ignoreRules, ".npmrc": npmSettings, ...shop } = NODE_TEST.files;

export const WORKSPACES = {
  ...NODE_TEST,
  files: {
    ...intoPackages(shop),
    ".gitignore": ignoreRules,
    ".npmrc": npmSettings,
    "package.json": {
      name: "shops",
      private: true,
      workspaces: ["packages/*"],
      scripts: { test: "npm test --workspaces" },
    },
    "packages/shop/package.json": { ...workspaceManifest("shop"), dependencies: { "@shop/money": "1.0.0" } },
    "packages/shop/src/money.js": 'export * from "@shop/money";\n',
    "packages/money/package.json": workspaceManifest("money"),
    "packages/money/test/format.test.js": `${NODE_IMPORTS}import { formatCents } from "../src/index.js";

test("zero has two decimals", () => {
  assert.equal(formatCents(0), "$0.00");
});
`,
  },
  faults: Object.fromEntries(Object.entries(NODE_TEST.faults).map(([name, files]) => [name, intoPackages(files)])),
  heldOut: intoPackages(NODE_TEST.heldOut),
  install: [...NODE_TEST.install, linkWorkspace("shop"), linkWorkspace("money")],
  oracle: [...ORACLE, "packages/shop/src"],
};

export function workspaceManifest(name) {
  return {
    name: `@shop/${name}`,
    version: "1.0.0",
    type: "module",
    main: "src/index.js",
    scripts: { test: "node --test" },
  };
}

export function linkWorkspace(name) {
  return link(`node_modules/@shop/${name}`, `../../packages/${name}`);
}

function intoPackages(files) {
  const place = (file) => (file === "src/money.js" ? "packages/money/src/index.js" : `packages/shop/${file}`);
  return Object.fromEntries(Object.entries(files).map(([file, content]) => [place(file), content]));
}
