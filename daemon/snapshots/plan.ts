import { join } from "node:path";
import { nameSome } from "../../shared/text";
import { toText } from "../workspace/names";
import { type Archive, type ArchiveRef, withArchive } from "./archive";
import { type Change, findChanges, type Goal } from "./changes";
import { Disk } from "./disk";
import { explainingSystemErrors } from "./failures";
import { ignoredAfterwards } from "./later-rules";
import { ancestorsOf } from "./paths";
import { listCovered } from "./scope";

export interface PlanRequest {
  root: string;
  workDir: string;
  target: ArchiveRef;
  /** After a crash: the snapshot from before that rollback. Only the paths that it was to change are looked at. */
  journal?: ArchiveRef | undefined;
}

export interface RollbackPlan {
  target: ArchiveRef;
  roots: string[] | undefined;
  entries: number;
  changes: Change[];
  warnings: string[];
}

type Aim = Omit<Goal, "archive"> & { warnings: string[] };

/** Checks the whole archive, and works out what differs from it. It changes nothing in the workspace. */
export function planRollback({ root, workDir, target, journal }: PlanRequest): Promise<RollbackPlan> {
  return explainingSystemErrors("start the rollback", () =>
    withArchive(target, async (archive) => {
      await archive.verify();
      const disk = new Disk(root);
      const { warnings, ...aim } = await (journal
        ? aimAtJournal(archive, journal)
        : aimAtScope(archive, disk, workDir));
      const { roots, entries } = archive.manifest;
      const changes = findChanges(disk, { archive: archive.name, ...aim });
      return {
        target: { file: target.file, digest: archive.digest },
        roots,
        entries: entries.length,
        changes,
        warnings,
      };
    }),
  );
}

async function aimAtScope(archive: Archive, disk: Disk, workDir: string): Promise<Aim> {
  const { roots, entries, unread, touched, isForeign } = archive.manifest;
  const { paths, listed } = listCovered(disk, roots);
  const isIgnored = await ignoredAfterwards(archive, disk, paths, join(workDir, "rules"));
  const wanted =
    isForeign && !roots
      ? entries.filter(({ path, type }) => listed.has(path) || !isIgnored(path, type === "dir"))
      : entries;
  const known = new Set([...wanted.map(({ path }) => path), ...unread, ...touched]);
  const added = paths.filter((path) => !known.has(path));
  const spared = new Set(added.filter((path) => isIgnored(path, disk.isFolder(path))));
  const skipped = entries.filter(({ path }) => !known.has(path)).map(({ path }) => path);
  const warn = (which: string[], why: string): string[] =>
    which.length > 0
      ? [`left as they are, because ${why}: ${nameSome(which.slice(0, 5).map(toText), which.length)}`]
      : [];
  return {
    wanted,
    removable: [...added.filter((path) => !spared.has(path)), ...touched],
    warnings: [
      ...warn([...new Set([...spared, ...skipped])], "the snapshot's rules ignore them"),
      ...warn(unread, "the snapshot could not read them"),
    ],
  };
}

// Half-way through, the .gitignore files are a mix of both states, so the scope cannot be worked out again.
async function aimAtJournal({ manifest }: Archive, journal: ArchiveRef): Promise<Aim> {
  const touched = await withArchive(journal, async (before) => before.manifest.touched);
  const relevant = new Set([...touched, ...touched.flatMap(ancestorsOf)]);
  return { wanted: manifest.entries.filter(({ path }) => relevant.has(path)), removable: touched, warnings: [] };
}
