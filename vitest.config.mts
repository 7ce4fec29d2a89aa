import { defineConfig } from "vitest/config";

export default defineConfig({
  // For tests that import the source, in place of the bundler.
  define: { BUILD_ID: '"source"' },
  test: { include: ["test/**/*.test.ts"], testTimeout: 60_000, hookTimeout: 60_000, maxWorkers: "150%" },
});
