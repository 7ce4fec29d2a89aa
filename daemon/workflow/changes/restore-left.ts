// `changes restore` of the work that was left in a removed worktree.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { UserError } from "../../../shared/errors";
import { realPathOfFuture } from "../../../shared/location/home";
import { isDirectory } from "../../../shared/location/root";
import { stateFiles } from "../../../shared/location/workspace";
import { type Reversal, THE_PERSON } from "../../../shared/protocol/changes";
import type { ParsedParams } from "../../../shared/protocol/methods";
import { writeDurably } from "../../base/support/files";
import { type Call, getCallerFolder } from "../../state/context/call";
import { listLivePlaces, type PlacedWorkspace, withNamedPlace } from "../../state/context/places";
import { requireOperator } from "../../state/operator/authorise";
import { BlobStore } from "../../storage/workspace/blob-store";
import { toHash } from "../../storage/workspace/content-ref";
import { toText } from "../../storage/workspace/names";
import type { LeftFile } from "./left-files";
import { readLeftFiles, readRestoredPaths } from "./left-work";
import type { Goal } from "./plan-writes";
import { catchUpJournal, reverseChanges } from "./reverse";
import { placeReversal } from "./route";
import { createPathTest } from "./select";

type Params = ParsedParams<"changes.restore">;

const HINT =
  "Put the work in a new folder or another worktree with --into FOLDER, or choose files with --path. --force overwrites the files, and saves what they hold now.";

/** Makes the worktree's uncommitted changes again, in this checkout or the folder that `into` names. */
export async function restoreLeftWork(call: Call, removed: PlacedWorkspace, params: Params): Promise<Reversal> {
  await requireOperator(call.services.ledger, call.caller, "restoring a removed worktree's work");
  if (params.before !== undefined)
    throw new UserError("bad_usage", "--before cannot be used on a removed worktree", "Choose files with --path.");
  const live = listLivePlaces(call.services);
  const files = selectFiles(await readLeftFiles(call.services, removed, live), removed, params);
  const folder = findFolder(call, params.into);
  const target = live.find(({ place, hasState }) => place.path === folder && hasState);
  const write = (there: Call): Promise<Reversal> => writeFiles(there, removed, files, folder, params);
  const reversal = target ? placeReversal(await withNamedPlace(call, target, write), target.place) : await write(call);
  if (!params.dry_run) {
    const restored = new Set([...readRestoredPaths(removed), ...files.map(({ path }) => path)]);
    writeDurably(stateFiles(removed.workspace).restored, JSON.stringify([...restored]));
  }
  return reversal;
}

function selectFiles(files: LeftFile[], { place }: PlacedWorkspace, { agent, paths }: Params): LeftFile[] {
  const tests = paths?.map((path) => createPathTest(resolve(place.path, path)));
  return files.filter(
    ({ path, owners }) =>
      (agent === undefined || owners.some((owner) => (owner || THE_PERSON) === agent)) &&
      (tests?.some((test) => test(resolve(place.path, toText(path)))) ?? true),
  );
}

function findFolder(call: Call, into: string | undefined): string {
  if (into === undefined) return call.services.workspace.root;
  const folder = realPathOfFuture(resolve(getCallerFolder(call), into));
  if (isDirectory(folder) || !existsSync(folder)) return folder;
  throw new UserError("bad_usage", `${folder} is not a folder`, "Give --into a folder, which need not exist yet.");
}

async function writeFiles(
  { services }: Call,
  { workspace }: PlacedWorkspace,
  files: LeftFile[],
  folder: string,
  { force = false, dry_run, expected }: Params,
): Promise<Reversal> {
  const [source, store] = [
    new BlobStore(stateFiles(workspace).contents),
    new BlobStore(services.ledger.files.contents),
  ];
  await catchUpJournal(services);
  const root = folder === services.workspace.root ? undefined : folder;
  const goals = files.map(({ path, content, committed, mode }): Goal => {
    for (const each of [content, committed]) if (each) store.linkFrom(source, toHash(each));
    return { kind: "restore", path, root, mode, losses: [{ content, replacement: committed, committed }], force };
  });
  const about = { cause: "restore", agent: "", losses: [] as number[], authors: [] as string[] } as const;
  return reverseChanges(services, { ...about, goals, hint: HINT, dry_run, expected });
}
