import { hasCode } from "../../shared/errors";
import type { WorkspaceReport } from "../../shared/schemas/doctor";
import { capped } from "../../shared/text";
import { type Call, environmentOf } from "../call";
import type { Services } from "../services";
import { NO_REPOSITORY, readGitStatus, repositoryStamp } from "../workspace/git-status";

type GitReport = WorkspaceReport["git"];

const lastStatus = new WeakMap<Services, { of: string; status: GitReport }>();

/**
 * Describes the workspace from the scan that `assess` makes. `git status` would cost as much as that scan again, so a
 * daemon asks only when the files or the repository have moved. With no daemon the two run side by side.
 */
export async function withWorkspaceReport<T>(call: Call, assess: () => Promise<T>): Promise<[WorkspaceReport, T]> {
  const { services } = call;
  const { root } = services.workspace;
  const since = process.hrtime.bigint();
  const [early, stamp, assessed] = await Promise.all([
    services.daemon ? undefined : reportGit(root),
    services.daemon && repositoryStamp(root),
    assess(),
  ]);
  const searchPath = environmentOf(call).PATH;
  const { facts, version } = await services.workers.run("describeWorkspace", { root, searchPath, since });
  const git = early ?? (await statusOf(services, stamp && version && `${stamp} ${version}`));
  return [{ repository_root: root, git, ...facts }, assessed];
}

async function statusOf(services: Services, of: string | undefined): Promise<GitReport> {
  const last = lastStatus.get(services);
  if (last && last.of === of) return last.status;
  const status = await reportGit(services.workspace.root);
  if (of) lastStatus.set(services, { of, status });
  return status;
}

async function reportGit(root: string): Promise<GitReport> {
  const { dirty_files, untracked, ...head } = await readGitStatus(root, "normal").catch((error: unknown) => {
    // When a verdict depends on the repository, the assessment says what is wrong with it.
    if (hasCode(error, "scan_failed")) return NO_REPOSITORY;
    throw error;
  });
  return {
    ...head,
    dirty_files: capped(dirty_files),
    dirty_count: dirty_files.length,
    untracked: capped(untracked),
    untracked_count: untracked.length,
  };
}
