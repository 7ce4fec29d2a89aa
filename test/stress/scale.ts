// `npm test` runs these files in a short form with a fixed seed. `npm run stress` runs them in full.
const IS_FULL = process.env.STRESS === "full";

/** Every random choice comes from this. `STRESS_SEED` picks another. */
export const SEED = Number(process.env.STRESS_SEED ?? 1);

export function scaled({ short, full }) {
  return IS_FULL ? full : short;
}
