// Leaves test files out of a run of Vitest.
import type { Log } from "./log";
import { selectTests } from "./selection";

/** An object from Vitest 3, and before that a pair of the project and the file. */
export type Specification = { moduleId?: string; pool?: string; 1?: string };

interface Sequencer {
  sort(specifications: Specification[]): Specification[] | Promise<Specification[]>;
}
export interface SelectionSettings {
  shard?: unknown;
  passWithNoTests?: boolean;
  coverage?: { enabled?: boolean };
  sequence: { sequencer: { name: string; prototype: Sequencer } };
}
interface Vitest {
  config: SelectionSettings;
  projects: { config: SelectionSettings }[];
}

/** Returns the files to run. A shard runs whole, since Vitest divides the files only later. */
export function selectSpecifications(vitest: Vitest, all: Specification[], log: Log): Specification[] {
  if (vitest.config.shard) return all;
  const { name, prototype } = vitest.config.sequence.sequencer;
  const { sort } = prototype;
  // The project's tests may rely on the order of its own sequencer.
  if (name === "BaseSequencer") {
    prototype.sort = async function (specifications) {
      return selectTests(await sort.call(this, specifications), toFile, () => {});
    };
  }
  const kept = new Set(selectTests(all, toFile, log));
  // A run that leaves nothing out counts as an audit, so its thresholds must hold.
  if (kept.size < all.length) allowPartialRun(vitest);
  return all.filter((specification) => kept.has(specification));
}

function toFile(specification: Specification): string {
  return specification.moduleId ?? specification[1] ?? "";
}

function allowPartialRun(vitest: Vitest): void {
  for (const { config } of [vitest, ...vitest.projects]) {
    config.passWithNoTests = true;
    if (config.coverage) config.coverage.enabled = false;
  }
  Object.defineProperty(vitest, "coverageProvider", { value: null, writable: true, configurable: true });
}
