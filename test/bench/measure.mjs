import { spawnSync } from "node:child_process";

export function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** Takes turns between the contestants, so that a change in the machine's speed falls on all alike. */
export async function interleave(rounds, contestants) {
  const samples = Object.fromEntries(Object.keys(contestants).map((name) => [name, []]));
  // The first round only warms the caches.
  for (let round = -1; round < rounds; round++) {
    for (const [name, measure] of Object.entries(contestants)) {
      const sample = await measure(round);
      if (round >= 0) samples[name].push(sample);
    }
  }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));
}

/** Milliseconds from spawning Node to its exit. */
export function timeNode(project, args, input) {
  const startedAt = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: project.root, env: project.env, input });
  if (status !== 0) throw new Error(`${args.join(" ")} exited ${status}: ${stderr}`);
  return performance.now() - startedAt;
}

export function printRatio(name, { measured, baseline, unit, atMost, atLeast }) {
  const ratio = measured / baseline;
  const [target, isMet] = atMost ? [`${atMost} or less`, ratio <= atMost] : [`${atLeast} or more`, ratio >= atLeast];
  const figures = [measured, baseline].map((value) => value.toFixed(value < 1000 ? 1 : 0)).join(" against ");
  console.log(`${name}: ${ratio.toFixed(2)} (${figures} ${unit}; target ${target}: ${isMet ? "met" : "MISSED"})`);
}
