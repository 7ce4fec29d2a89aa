export const DEFAULT_BRANCHES = ["main", "master"];

/** A name may hold one `*`, as in a refspec. */
export function isGated(ref: string, branches: string[]): boolean {
  return branches.some((branch) => {
    const [start = "", end] = toRef(branch).split("*");
    return end === undefined ? ref === start : ref.startsWith(start) && ref.slice(start.length).endsWith(end);
  });
}

export function toRef(branch: string): string {
  return branch.startsWith("refs/heads/") ? branch : `refs/heads/${branch}`;
}
