// Leaves test files out of a run of Jest.
import type { Log } from "./log";
import { selectTests } from "./selection";

interface Test {
  path: string;
}
interface Sequencer {
  sort(tests: Test[]): Test[] | Promise<Test[]>;
}
export interface GlobalSettings {
  testSequencer: string;
  onlyFailures?: boolean;
}

const PARTIAL_RUN = { passWithNoTests: true, collectCoverage: false, coverageThreshold: undefined };

/** Returns settings under which the run selects. Its sequencer sees the files last, after any filter and shard. */
export async function addSelection(
  frozen: GlobalSettings,
  requireFromCore: NodeJS.Require,
  log: Log,
): Promise<GlobalSettings> {
  const globalConfig = { ...frozen };
  try {
    const { prototype } = await requireFromCore("jest-util").requireOrImportModule(globalConfig.testSequencer);
    if (!globalConfig.onlyFailures) selectAfterSort(prototype, globalConfig, log);
  } catch {
    // Every test runs, or Jest reports the faulty sequencer itself.
  }
  return globalConfig;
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
