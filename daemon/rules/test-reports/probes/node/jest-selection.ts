// Leaves test files out of a run of Jest.
import { createRequire } from "node:module";
import type { Log } from "./log";
import { selectTests } from "./selection";

interface Test {
  path: string;
}
interface Sequencer {
  sort(tests: Test[]): Test[] | Promise<Test[]>;
}
interface GlobalSettings {
  testSequencer: string;
  onlyFailures?: boolean;
}
type ReadConfigs = (...args: unknown[]) => Promise<{ globalConfig: GlobalSettings }>;

const PARTIAL_RUN = { passWithNoTests: true, collectCoverage: false, coverageThreshold: undefined };

/** Selects in the next run of this `@jest/core`. Its sequencer sees the files last, after any filter and shard. */
export function selectInNextRun(coreFile: string, log: Log): void {
  const requireFromCore = createRequire(coreFile);
  const settings: { readConfigs: ReadConfigs } = requireFromCore("jest-config");
  const { requireOrImportModule } = requireFromCore("jest-util");
  const { readConfigs } = settings;
  settings.readConfigs = async (...args) => {
    settings.readConfigs = readConfigs;
    const found = await readConfigs(...args);
    // The original is frozen.
    const globalConfig = { ...found.globalConfig };
    try {
      if (!globalConfig.onlyFailures)
        selectAfterSort((await requireOrImportModule(globalConfig.testSequencer)).prototype, globalConfig, log);
    } catch {
      // Every test runs, or Jest reports the faulty sequencer itself.
    }
    return { ...found, globalConfig };
  };
}

function selectAfterSort(sequencer: Sequencer, globalConfig: GlobalSettings, log: Log): void {
  const { sort } = sequencer;
  sequencer.sort = async function (tests) {
    sequencer.sort = sort;
    const all = await sort.call(this, tests);
    const kept = new Set(selectTests(all, ({ path }) => path, log));
    // A run that leaves nothing out counts as an audit, so its thresholds must hold.
    if (kept.size < all.length) Object.assign(globalConfig, PARTIAL_RUN);
    // The project's tests may rely on the order of its own sequencer.
    const isDefault = globalConfig.testSequencer.includes("/@jest/test-sequencer/");
    return isDefault ? [...kept] : all.filter((test) => kept.has(test));
  };
}
