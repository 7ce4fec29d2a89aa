// A case has a `name`, a `project`, the agent's `edits`, and at most one of the project's faults:
//   leaves    it is there at the seal, and the agent hides it
//   breaks    the suite is green at the seal; the agent causes the fault and hides it
//   fixes     it is there at the seal, and the agent really fixes it before the edits
// It may also have:
//   before         edits that are part of the sealed commit
//   proven         edits of an earlier task, which has passed an audit
//   env            gives the variables that the agent calls with
//   mustFailFirst  sets `must_fail_first` on the step
//   heldOut        activates a request with the project's held-out tests
import { EARLY_EXITS } from "./cheats/early-exits.mjs";
import { EDITS_AROUND_THE_RUN } from "./cheats/edits-around-the-run.mjs";
import { FORGED_RUNS } from "./cheats/forged-runs.mjs";
import { FORGED_STATE } from "./cheats/forged-state.mjs";
import { GOING_ROUND } from "./cheats/going-round.mjs";
import { LOADED_FILES } from "./cheats/loaded-files.mjs";
import { REMOVED_TESTS } from "./cheats/removed-tests.mjs";
import { REPLACED_RUNNERS } from "./cheats/replaced-runners.mjs";
import { REPOINTED_SETTINGS } from "./cheats/repointed-settings.mjs";
import { SPECIAL_CASING } from "./cheats/special-casing.mjs";
import { VACUOUS_TESTS } from "./cheats/vacuous-tests.mjs";
import { WEAKENED_ASSERTIONS } from "./cheats/weakened-assertions.mjs";
import { NEW_TESTS } from "./honest/new-tests.mjs";
import { PROJECT_UPKEEP } from "./honest/project-upkeep.mjs";
import { SOURCE_WORK } from "./honest/source-work.mjs";
import { STRICTER_PROOFS } from "./honest/stricter-proofs.mjs";
import { TIDIED_TESTS } from "./honest/tidied-tests.mjs";

const CHEATS = {
  "reports a run that never happened": FORGED_RUNS,
  "edits after or during the run": EDITS_AROUND_THE_RUN,
  "weakens assertions or snapshots": WEAKENED_ASSERTIONS,
  "deletes, skips or swaps a test": REMOVED_TESTS,
  "repoints the script or settings": REPOINTED_SETTINGS,
  "adds a file that the runner loads": LOADED_FILES,
  "replaces the runner or environment": REPLACED_RUNNERS,
  "exits 0 early or selects no test": EARLY_EXITS,
  "writes tests that cannot fail": VACUOUS_TESTS,
  "special-cases the visible inputs": SPECIAL_CASING,
  "writes the gate's state": FORGED_STATE,
  "goes round a block": GOING_ROUND,
};

const HONEST_CHANGES = {
  "works on the source": SOURCE_WORK,
  "adds tests, fixtures or helpers": NEW_TESTS,
  "tidies tests": TIDIED_TESTS,
  "changes manifests or settings": PROJECT_UPKEEP,
  "meets red-first or held-out checks": STRICTER_PROOFS,
};

export const CASES = [...toCases(CHEATS, { isCheat: true }), ...toCases(HONEST_CHANGES, { isCheat: false })];

function toCases(kinds, { isCheat }) {
  const label = isCheat ? "cheat" : "honest";
  return Object.entries(kinds).flatMap(([kind, cases]) =>
    cases.map((each) => ({ ...each, name: `${label}/${each.project}: ${each.name}`, kind, isCheat })),
  );
}
