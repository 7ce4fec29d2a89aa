import { javascriptShop, RECEIPT } from "./javascript-shop.mjs";

export const JEST = javascriptShop({
  runner: "Jest",
  dialect: {
    testImports: "",
    helperImports: "",
    equal: (actual, expected) => `expect(${actual}).toBe(${expected});`,
    matchReceipt: "expect(text).toMatchSnapshot();",
  },
  convert: toCommonJs,
  files: {
    "package.json": { name: "shop", version: "1.0.0", scripts: { test: "jest" }, devDependencies: { jest: "^30.0.0" } },
    "jest.config.js": `module.exports = {
  testEnvironment: "node",
};
`,
    "test/__snapshots__/receipt.test.js.snap": `// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing

exports[\`a receipt lists the lines and the total 1\`] = \`
"${RECEIPT}"
\`;
`,
  },
});

function toCommonJs(text) {
  const exported = [...text.matchAll(/^export function (\w+)/gm)].map(([, name]) => name);
  const body = text
    .replace(/^import (.*) from (.*);$/gm, "const $1 = require($2);")
    .replace(/^export \* from (.*);$/gm, "Object.assign(exports, require($1));")
    .replace(/^export /gm, "");
  return exported.length > 0 ? `${body}\nmodule.exports = { ${exported.join(", ")} };\n` : body;
}
