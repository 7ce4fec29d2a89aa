// Release 0.1.0 left no mark at a seal, so there the ledger is asked. It only reads, and makes no state.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type Sqlite from "better-sqlite3";
import { findCheckoutTop, findOwningGitFolder, listSiblingRoots } from "./checkouts";
import { workspaceId } from "./identity";
import { stateFiles } from "./workspace";

const OPERATORS_SEAL = `
  SELECT 1 FROM (SELECT body FROM retained UNION ALL SELECT body FROM records)
  WHERE body ->> 'type' IN ('plan.sealed', 'guards.sealed', 'plan.amended') AND body ->> 'actor' = 'operator' LIMIT 1`;

/** Whether the operator has sealed a plan in any checkout of the workspace. `home` is the state folder. */
export function hasOperatorsSeal(root: string, home: string): boolean {
  const workspacesDir = join(home, "workspaces");
  if (!existsSync(workspacesDir)) return false;
  // A folder that came from elsewhere may list any checkout as its worktree, so each must agree.
  const repositoryOf = (folder: string): string | undefined => findOwningGitFolder(findCheckoutTop(folder) ?? folder);
  const repository = repositoryOf(root);
  const siblings = repository ? listSiblingRoots(root).filter((each) => repositoryOf(each) === repository) : [];
  return [root, ...siblings]
    .map((each) => stateFiles({ stateDir: join(workspacesDir, workspaceId(each, workspacesDir)) }).ledger)
    .some((ledger) => existsSync(ledger) && holdsOperatorsSeal(ledger));
}

function holdsOperatorsSeal(ledger: string): boolean {
  const Database: typeof Sqlite = process.getBuiltinModule("node:module").createRequire(__filename)("better-sqlite3");
  // Opened for writing, since a reader could not remove the WAL files that it makes.
  const db = new Database(ledger, { fileMustExist: true });
  try {
    return db.pragma("user_version", { simple: true }) !== 0 && db.prepare(OPERATORS_SEAL).get() !== undefined;
  } finally {
    db.close();
  }
}
