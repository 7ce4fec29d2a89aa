import { spawnSync } from "node:child_process";

function median(values) {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)];
}

/** Takes turns between the contestants, so that a change in the machine's speed falls on all alike. */
export async function interleave(rounds, contestants, { warmsUp = true } = {}) {
  const samples = Object.fromEntries(Object.keys(contestants).map((name) => [name, []]));
  // The first round only warms the caches.
  for (let round = warmsUp ? -1 : 0; round < rounds; round++) {
    for (const [name, measure] of Object.entries(contestants)) {
      const sample = await measure(round);
      if (round >= 0) samples[name].push(sample);
    }
  }
  return Object.fromEntries(Object.entries(samples).map(([name, values]) => [name, median(values)]));
}

/** Runs a program, which must exit 0. `ms` is from its spawn to its exit. */
function runProgram(project, [program, ...args], { input, env } = {}) {
  const startedAt = performance.now();
  const { status, stdout, stderr } = spawnSync(program, args, {
    cwd: project.root,
    env: { ...project.env, ...env },
    input,
  });
  if (status !== 0) throw new Error(`${args.join(" ")} exited ${status}: ${stderr}`);
  return { ms: performance.now() - startedAt, stdout: stdout.toString() };
}

export function timeProgram(project, command, options) {
  return runProgram(project, command, options).ms;
}

export function runNode(project, args, input) {
  return runProgram(project, [process.execPath, ...args], { input });
}

export function timeNode(project, args, input) {
  return runNode(project, args, input).ms;
}

export function printRatio(name, { measured, baseline, unit, ...target }) {
  const ratio = measured / baseline;
  const figures = [measured, baseline].map((value) => value.toFixed(value < 1000 ? 1 : 0)).join(" against ");
  console.log(`${name}: ${ratio.toFixed(2)} (${figures} ${unit}; ${judge(ratio, target)})`);
}

export function printAmount(name, { amount, unit, ...target }) {
  console.log(`${name}: ${amount.toFixed(amount < 10 ? 2 : 0)} ${unit} (${judge(amount, target)})`);
}

function judge(value, { atMost, atLeast }) {
  if (!atMost && !atLeast) return "no target";
  const [target, isMet] = atMost ? [`${atMost} or less`, value <= atMost] : [`${atLeast} or more`, value >= atLeast];
  return `target ${target}: ${isMet ? "met" : "MISSED"}`;
}
