// Counts the lines of changes, and writes their patches. Runs in a worker.
import { relative } from "node:path";
import { findCheckoutTop } from "../../../shared/location/checkouts";
import type { ChangeDiff, FileDiff } from "../../../shared/protocol/changes";
import { encodeBinaryPatch } from "../../storage/workspace/binary-patch";
import { BlobStore } from "../../storage/workspace/blob-store";
import type { Change } from "../../storage/workspace/changes";
import { type ContentRef, toHash, toKind } from "../../storage/workspace/content-ref";
import { readGitLine } from "../../storage/workspace/git";
import { toByteString, toText } from "../../storage/workspace/names";
import { describeChange } from "../../storage/workspace/patch";
import { replaySteps, type Step } from "./replay";

/** The selected changes of one file, oldest first. `bases` are the contents to make them on, by preference. */
export interface FileSteps {
  path: string;
  steps: Step[];
  bases: (ContentRef | null)[];
}

export function countChangedLines(request: { store: string; changes: Change[] }): Omit<FileDiff, "patch">[] {
  const store = new BlobStore(request.store);
  return request.changes.map((change) => {
    const { patch: _, ...counted } = describeChange(store, change, "");
    return counted;
  });
}

export function buildPatches({
  root,
  files,
  ...request
}: {
  root: string;
  store: string;
  files: FileSteps[];
}): ChangeDiff {
  const store = new BlobStore(request.store);
  // Git takes a patch's paths from the top of the repository, wherever it is applied.
  const folder = relative(findCheckoutTop(root) ?? root, root);
  const prefix = toByteString(folder && `${folder}/`);
  const read = (content: ContentRef | null): Buffer | undefined => (content ? store.find(toHash(content)) : undefined);
  let format: string | undefined;
  const encode = ({ before, after }: Change): string[] => {
    format ??= readGitLine(root, "rev-parse", "--show-object-format") ?? "sha1";
    return encodeBinaryPatch(read(before), read(after), format);
  };
  const changes = files.map((file) => sumSteps(store, file)).filter(({ before, after }) => before !== after);
  const isSaved = ({ before, after }: Change): boolean =>
    [before, after].every((each) => !each || store.has(toHash(each)));
  return {
    files: changes
      .filter(isSaved)
      .flatMap(splitChangeOfKind)
      .map((change) => describeChange(store, change, prefix, encode)),
    unsaved: changes.filter((change) => !isSaved(change)).map(({ path }) => toText(path)),
  };
}

/** Returns what the steps do on their own. Those that are built on others' changes bring these along. */
function sumSteps(store: BlobStore, { path, steps, bases }: FileSteps): Change {
  for (const before of bases) {
    const merge = replaySteps(store, before, steps);
    // Steps that discard another's work do nothing to HEAD, and must still show.
    if (!merge.conflict && (merge.merged !== before || before === bases.at(-1)))
      return { path, before, after: merge.merged };
  }
  return { path, before: steps[0]?.before ?? null, after: steps.at(-1)?.after ?? null };
}

/** A patch turns a file into a link by removing the one and adding the other. */
function splitChangeOfKind(change: Change): Change[] {
  const { before, after } = change;
  if (!before || !after || (toKind(before) === "link") === (toKind(after) === "link")) return [change];
  return [
    { ...change, after: null },
    { ...change, before: null },
  ];
}
