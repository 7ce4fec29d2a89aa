import type { Fact, LedgerState } from "../ledger/state";
import type { Services } from "../services";

const HOOK_INSTALLATIONS: Fact<{ files: { path: string }[] }> = "hooks/";

/** A commit that is judged in place of the working files. */
export interface Revision {
  commit: string;
  branch: string | undefined;
}

/** The value of the field `workspace`, without the files that we write. */
export async function workspaceField(services: Services, state: LedgerState, revision?: Revision): Promise<object> {
  const { root } = services.workspace;
  const lists = await services.workers.run("listForRules", { root, commit: revision?.commit });
  const report = await services.workers.run("describeWorkspace", { root, searchPath: process.env.PATH });
  const ours = new Set(state.under(HOOK_INSTALLATIONS).flatMap(({ data }) => data.files.map(({ path }) => path)));
  const theirs = (paths: string[]): string[] => paths.filter((path) => !ours.has(path));
  return {
    repository_root: root,
    git: {
      is_repo: report.git.is_repo,
      branch: revision?.branch ?? report.git.branch,
      head_sha: revision?.commit ?? report.git.head_sha,
      dirty_files: theirs(lists.dirty_files),
      untracked: theirs(lists.untracked),
    },
    exists_files: theirs(lists.exists_files),
    missing_files: [],
    available_tools: report.available_tools,
    language: report.language,
  };
}
