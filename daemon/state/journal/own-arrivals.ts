// What a merge brings has no author, unless an agent is bringing in its own work from another worktree. That worktree
// may be gone by its stop, and the work may break only here. Runs in the files worker.
import { ignoring } from "../../../shared/errors";
import { stateFiles, type Workspace } from "../../../shared/location/workspace";
import { UNUSABLE_LEDGER } from "../../storage/ledger/damage";
import { withDatabase } from "../../storage/ledger/database";
import { readGitLine } from "../../storage/workspace/git";
import { toText } from "../../storage/workspace/names";
import { storeCommitted } from "../../storage/workspace/store-committed";
import { listRepositoryWorkspaces } from "../context/repository-workspaces";
import type { Interval, Step } from "./arrivals";
import { AUTHORED, type JournalRow } from "./rows";

const MAX_COMMITS = 20;
const MAX_NAMED_PATHS = 200;
/** The rows' signatures are another ledger's, and go unchecked: a forged row could only add to an agent's work. */
const WRITTEN = `SELECT agent, path, content_after AS "after" FROM journal
  WHERE agent IN (SELECT value FROM json_each(?)) AND cause IN (SELECT value FROM json_each(?))`;

/** The agents whose tools were open, and so may have moved HEAD. */
export interface Movers {
  workspace: Workspace;
  agents: string[];
}

type Written = Pick<JournalRow, "agent" | "path" | "after">;

/** Marks each arrival whose commits hold a file just as one of these agents wrote it in another checkout. */
export function markOwnArrivals(
  { root, store, earlier, head }: Interval,
  steps: Step[],
  movers: Movers | undefined,
): Step[] {
  const arrived = new Set(steps.flatMap(({ path, hasArrived }) => (hasArrived ? path : [])));
  if (!movers?.agents.length || arrived.size === 0 || !earlier?.commit || !head?.commit) return steps;
  const written = listWrittenElsewhere(movers).filter(({ path }) => arrived.has(path));
  const paths = [...new Set(written.map(({ path }) => path))];
  if (paths.length === 0) return steps;
  const named = paths.length <= MAX_NAMED_PATHS ? paths.map((path) => `:(literal)${toText(path)}`) : [];
  const range = `${earlier.commit}..${head.commit}`;
  const commits = readGitLine(root, "rev-list", "--no-merges", `--max-count=${MAX_COMMITS}`, range, "--", ...named);
  const authors = new Map<string, string>();
  for (const commit of commits?.split("\n").filter(Boolean) ?? []) {
    const left = paths.filter((path) => !authors.has(path));
    const contents = storeCommitted(root, store, commit, left);
    for (const { agent, path, after } of written)
      if (!authors.has(path) && after === (contents.get(path) ?? null)) authors.set(path, agent);
  }
  return steps.map((step) => {
    const author = step.hasArrived ? authors.get(step.path) : undefined;
    return author === undefined ? step : { ...step, hasArrived: false, fate: "committed", author };
  });
}

function listWrittenElsewhere({ workspace, agents }: Movers): Written[] {
  const values = [agents, AUTHORED].map((list) => JSON.stringify(list));
  return listRepositoryWorkspaces(workspace)
    .filter(({ isHere, hasState }) => hasState && !isHere)
    .flatMap((other) => {
      const read = (): Written[] =>
        withDatabase(stateFiles(other.workspace).ledger, (db) => db.all(WRITTEN, ...values));
      return ignoring(UNUSABLE_LEDGER, read) ?? [];
    });
}
