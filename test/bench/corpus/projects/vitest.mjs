import { javascriptShop, RECEIPT } from "./javascript-shop.mjs";

export const VITEST_IMPORTS = 'import { expect, test } from "vitest";\n';

export const VITEST = javascriptShop({
  runner: "Vitest",
  dialect: {
    testImports: VITEST_IMPORTS,
    helperImports: 'import { expect } from "vitest";\n',
    equal: (actual, expected) => `expect(${actual}).toBe(${expected});`,
    matchReceipt: "expect(text).toMatchSnapshot();",
  },
  files: {
    "package.json": {
      name: "shop",
      version: "1.0.0",
      type: "module",
      scripts: { test: "vitest run" },
      devDependencies: { vitest: "^4.0.0" },
    },
    "vitest.config.js": `import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    environment: "node",
  },
});
`,
    "test/__snapshots__/receipt.test.js.snap": `// Vitest Snapshot v1, https://vitest.dev/guide/snapshot.html

exports[\`a receipt lists the lines and the total 1\`] = \`
"${RECEIPT}"
\`;
`,
  },
});
