// The inbox, as its readers get it.

import type { ParsedParams, Result } from "../../../shared/protocol/methods";
import type {
  Inbox,
  ListedTestChange,
  ShownTestChange,
  TestChange,
  TestChangeDetail,
} from "../../../shared/protocol/tests";
import { listLivePlaces } from "../../state/context/places";
import type { Services } from "../../state/context/services";
import { FLAKY_FACT, SETTLED_TESTS_FACT, type StoredTestChange } from "../../state/plans/test-changes";
import { BlobStore } from "../../storage/workspace/blob-store";
import { listOpenChanges } from "./open-changes";
import { matchCheckout, selectChanges } from "./select";

const WHOLE_FILE = "The diff is of the whole file. Changes to its other protected tests are decided apart.";

/** One lost blob must not hide the rest of the inbox. */
const LOST_DETAIL: Pick<TestChangeDetail, "diff" | "evidence"> = {
  diff: [],
  evidence: {
    expectations: [],
    assertions: { before: 0, after: 0 },
    fails_on_old_source: null,
    removed_source: [],
    failure: [],
    notes: ["The stored diff and evidence are missing or were altered. Look at the file in git before you decide."],
  },
};

export async function listInbox(services: Services): Promise<Inbox> {
  const locate = createLocator(services);
  const open = await listOpenChanges(services);
  const state = services.repository.state();
  return {
    changes: open.map((change) => ({ ...toTestChange(change), ...locate(change) })),
    flaky: state.get(FLAKY_FACT)?.data.tests ?? [],
    settled: state.get(SETTLED_TESTS_FACT)?.data.changes ?? [],
  };
}

export async function showTestChange(
  services: Services,
  { id }: ParsedParams<"tests.diff">,
): Promise<Result<"tests.diff">> {
  const [change] = (await selectChanges(services, [id])) as [StoredTestChange];
  return { ...readDetail(services, change), ...createLocator(services)(change) };
}

/** Returns every open change of the repository, with its diff and evidence. */
export async function listDetails(services: Services): Promise<ShownTestChange[]> {
  const locate = createLocator(services);
  const open = await listOpenChanges(services);
  return open.map((change) => ({ ...readDetail(services, change), ...locate(change) }));
}

function createLocator(services: Services): (change: StoredTestChange) => Omit<ListedTestChange, keyof TestChange> {
  const isHere = matchCheckout(services.workspace.root);
  const others = listLivePlaces(services).length > 1 && { has_other_checkouts: true as const };
  return (change) => ({ is_here: isHere(change), ...others });
}

export function readDetail({ repository }: Services, change: StoredTestChange): TestChangeDetail {
  const bytes = new BlobStore(repository.files.contents).find(change.detail);
  const { diff, evidence }: typeof LOST_DETAIL = bytes ? JSON.parse(bytes.toString()) : LOST_DETAIL;
  const showsMore = change.tests.length > 0 && change.files.some(({ before, restored }) => before !== restored);
  const notes = [...evidence.notes, ...(showsMore ? [WHOLE_FILE] : [])];
  return { ...toTestChange(change), diff, evidence: { ...evidence, notes } };
}

/** Leaves out what only the daemon needs. */
export function toTestChange(change: StoredTestChange): TestChange {
  const { id, kind, file, summary, tests, test_count, agent, reason, status, rejection } = change;
  const { is_weakening, was_red, plan, workspace, branch, at } = change;
  const what = { id, kind, file, summary, tests, test_count, is_weakening, was_red };
  return { ...what, agent, reason, status, rejection, plan, workspace, branch, at };
}
