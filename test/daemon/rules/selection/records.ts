// Records of what a check read, written with paths from the root.
import { createEmptyReads } from "../../../../daemon/rules/reads/record";

export const ROOT = "/project";

export const at = (name) => (name === "*" || name === "-" || name.startsWith("/") ? name : `${ROOT}/${name}`);

/** Each reader whose name has "test" in it is a test file, which reads itself. */
export function recordOf(readers, rest = {}) {
  const testFiles = Object.keys(readers).filter((name) => name.includes("test"));
  const byReader = Object.entries(readers).map(([name, { started = [], ...lists }]) => {
    const own = { ...lists, read: [...(testFiles.includes(name) ? [name] : []), ...(lists.read ?? [])] };
    const paths = Object.entries(own).map(([list, names]) => [list, names.map(at)]);
    return [at(name), { ...createEmptyReads(), ...Object.fromEntries(paths), started }];
  });
  const fixed = { root: ROOT, packageFiles: [], written: [], sharesProcess: false, coversCommand: true };
  return { ...fixed, byReader: new Map(byReader), testFiles: testFiles.map(at), ...rest };
}

export function reportOf(statuses, rest = {}) {
  const tests = Object.entries(statuses).map(([file, status]) => ({ file, name: "it", status }));
  return { runners: ["node:test"], tests, broken: [], cutShort: [], ...rest };
}
