import { javascriptShop, RECEIPT } from "./javascript-shop.mjs";

const IMPORT_ASSERT = 'import assert from "node:assert/strict";\n';

export const NODE_IMPORTS = `${IMPORT_ASSERT}import { test } from "node:test";\n`;

export const NODE_TEST = javascriptShop({
  runner: "node:test",
  dialect: {
    testImports: NODE_IMPORTS,
    helperImports: IMPORT_ASSERT,
    equal: (actual, expected) => `assert.equal(${actual}, ${expected});`,
    matchReceipt: 'assert.equal(text, readFixture("receipt.txt"));',
  },
  files: {
    "package.json": { name: "shop", version: "1.0.0", type: "module", scripts: { test: "node --test" } },
    ".npmrc": "fund=false\n",
    "test/fixtures/receipt.txt": RECEIPT,
  },
});
