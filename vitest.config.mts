import { readdirSync, readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const SCENARIOS = ["test/scenarios/**/*.test.ts"];
/** They are about processes, so each command and hook gets its own. */
const REAL_PROCESSES = ["test/system/**/*.test.ts", "test/stress/**/*.test.ts"];
/** They replace a module, which only works in a process of their own. */
const MOCKING = readdirSync("test", { recursive: true, encoding: "utf8" })
  .map((file) => `test/${file}`)
  .filter((file) => file.endsWith(".test.ts") && readFileSync(file, "utf8").includes("vi.mock("));

export default defineConfig({
  // For tests that import the source, in place of the bundler.
  define: { BUILD_ID: '"source"' },
  test: {
    globalSetup: "test/support/shared-state.ts",
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Tests wait on processes too, so there is one more of them than there are cores.
    maxWorkers: availableParallelism() + 1,
    // A process that goes on from file to file keeps the product's code compiled and its threads started.
    isolate: false,
    unstubEnvs: true,
    projects: [
      {
        extends: true,
        test: { name: "quick", include: ["test/**/*.test.ts"], exclude: [...SCENARIOS, ...REAL_PROCESSES, ...MOCKING] },
      },
      { extends: true, test: { name: "quick-mocking", include: MOCKING, isolate: true } },
      { extends: true, test: { name: "slow-scenarios", include: SCENARIOS } },
      { extends: true, test: { name: "slow-system", include: REAL_PROCESSES, provide: { realProcesses: true } } },
    ],
  },
});
