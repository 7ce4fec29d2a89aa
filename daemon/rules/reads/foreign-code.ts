// Runs in the files worker. A checkout must not be proven on the code of another checkout of its repository.

import { existsSync, statSync } from "node:fs";
import { delimiter, dirname, join, relative } from "node:path";
import { ignoring } from "../../../shared/errors";
import { findCheckoutTop, isCheckoutTop } from "../../../shared/location/checkouts";
import { realPathOfFuture } from "../../../shared/location/home";
import { isInside } from "../../../shared/location/root";
import { memoize } from "../../base/support/memoize";
import { findCopy, toCopyBase } from "../../storage/scratch/layout";
import { GONE } from "../../storage/workspace/names";
import { classifyByConvention, isCode } from "../guards/conventions";
import { EVERY_TEST } from "../test-reports/protocol";
import type { CheckPlace } from "./check-place";
import { isSameRepository } from "./checkouts";
import { type CheckoutFinder, findInstalledCopy, findLinkedCode, type Suspect } from "./installed-code";
import { isComplete, type ReadRecord } from "./record";

/** Says which file of another checkout the check has loaded, or would load, and how to mend that. */
export function describeForeignCode(record: ReadRecord, place: CheckPlace): string | undefined {
  const top = findCheckoutTop(record.root);
  if (top === undefined) return undefined;
  const copy = record.root === place.origin ? undefined : findCopy(record.root);
  const base = copy && toCopyBase(copy.folder);
  const findOtherCheckout = createCheckoutFinder(top, base, place);
  const loaded = findLoadedCode(record, top, findOtherCheckout) ?? findInstalledCopy(record, top, findOtherCheckout);
  const found = loaded ?? (isComplete(record) ? undefined : findLinkedCode(record, top, place, findOtherCheckout));
  if (!found) return undefined;
  const { path, checkout, isPython } = found;
  const variable = ["PYTHONPATH", "NODE_PATH"].find((name) =>
    place.env[name]?.split(delimiter).some((folder) => isInside(checkout, folder) && isInside(folder, path)),
  );
  const fix = variable
    ? `Take that checkout out of ${variable}, then: plan-auditor plan amend --environment`
    : isPython
      ? "Give this checkout a virtual environment of its own, install the project there (pip install -e .), and have the check use it"
      : /\.(go|rs)$/.test(path)
        ? "Have the replace line, go.work or path dependency lead to this checkout's own files"
        : "Install the packages in this checkout (npm install, or the project's own command), so that they lead to its own files";
  const [file, other] = [path, checkout].map((each) => (base && isInside(base, each) ? each.slice(base.length) : each));
  return `it ${loaded ? "loaded" : "would load"} ${file}, which belongs to another checkout of this repository (${other}), so it says nothing about this one. ${fix}`;
}

/** Returns a function that names the other checkout that holds a path, if any. `base` is that of the check's copy. */
function createCheckoutFinder(top: string, base: string | undefined, place: CheckPlace): CheckoutFinder {
  const project = findCheckoutTop(place.origin) ?? top;
  const isOther = memoize(
    (checkout) => checkout === project || (isCheckoutTop(checkout) && isSameRepository(checkout, project)),
  );
  const createFinderExcept = (own: (string | undefined)[]): CheckoutFinder => {
    const find: CheckoutFinder = memoize((folder) => {
      if (own.includes(folder)) return undefined;
      const entry = ignoring([...GONE, "EACCES", "ENAMETOOLONG"], () => statSync(join(folder, ".git")));
      // A test may make a clone of the project, and run it.
      if (entry && entry.birthtimeMs < place.startedAtMs && isOther(folder)) return folder;
      return folder === dirname(folder) ? undefined : find(dirname(folder));
    });
    return find;
  };
  // A scratch copy has the same source as the workspace that it was made of.
  const [findReal, findCopied] = [
    createFinderExcept([top, findCheckoutTop(place.workspaceRoot)]),
    createFinderExcept([project]),
  ];
  return (path) => {
    if (base === undefined || !isInside(base, path)) return findReal(path);
    // A copy also has copies of what the project's links lead to.
    const checkout = findCopied(path.slice(base.length) || "/");
    return checkout && base + checkout;
  };
}

function findLoadedCode({ byReader }: ReadRecord, top: string, findOtherCheckout: CheckoutFinder): Suspect | undefined {
  for (const [reader, { read }] of byReader) {
    // A runner or a linter that searches the tree also finds the worktrees in it, with tests of their own.
    if (reader !== EVERY_TEST && findOtherCheckout(dirname(reader))) continue;
    for (const path of read) {
      const checkout = findOtherCheckout(dirname(path));
      if (!checkout || (reader === EVERY_TEST && isInside(top, checkout))) continue;
      if (isProjectCode(checkout, path) && realPathOfFuture(path) === path && existsSync(path))
        return { path, checkout, isPython: path.endsWith(".py") };
    }
  }
  return undefined;
}

/** Whether a file is the checkout's own code, and not an installed tool or settings that a tool finds above itself. */
function isProjectCode(checkout: string, path: string): boolean {
  const name = relative(checkout, path);
  const isTool = /(^|\/)\.[^/]+\//.test(name) || existsSync(join(path, "..", "..", "pyvenv.cfg"));
  const isModule = isCode(name) || /\.(json|node|so|wasm)$/.test(name);
  return (
    isModule &&
    !isTool &&
    !["settings", "manifest"].includes(classifyByConvention(name) ?? "") &&
    !name.endsWith("-lock.json")
  );
}
