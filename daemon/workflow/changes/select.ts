// Which changes and losses a caller means.
import { basename, dirname, join, resolve } from "node:path";
import picomatch from "picomatch";
import { UserError } from "../../../shared/errors";
import { realPathOfFuture } from "../../../shared/location/home";
import { isInside } from "../../../shared/location/root";
import { THE_PERSON } from "../../../shared/protocol/changes";
import type { ParsedParams } from "../../../shared/protocol/methods";
import { nameSome } from "../../../shared/text";
import { findAnsweringAgent } from "../../state/agents/family";
import type { Registry } from "../../state/agents/registry";
import { type Call, getCallerFolder } from "../../state/context/call";
import { type Loss, nameLostFile, selectLosses } from "../../state/journal/losses";
import { PERSON } from "../../state/journal/ownership";
import { type JournalRow, selectRows } from "../../state/journal/rows";

type Params = ParsedParams<"changes.list">;

export interface Selection {
  /** The work's author, by the name that the journal has for it. */
  author: string | undefined;
  sinceMs: number;
  turn: Params["turn"];
  isWanted(file: Pick<Loss, "root" | "path">): boolean;
}

export function toSelection(call: Call, registry: Registry, { agent, paths, since, turn }: Params): Selection {
  const author =
    agent === THE_PERSON && !registry.roster.agents.has(agent) ? PERSON : agent && findAuthor(registry, agent);
  const { root } = registry.workspace;
  const tests = paths?.map((path) => createPathTest(resolve(getCallerFolder(call), path)));
  const isWanted: Selection["isWanted"] = (file) =>
    tests?.some((test) => test(resolve(root, nameLostFile(file)))) ?? true;
  return { author, sinceMs: since === undefined ? 0 : Date.parse(since), turn, isWanted };
}

/** A subagent's or an alias's changes are journalled as those of the agent that answers for it. */
export function findAuthor({ roster }: Registry, id: string): string {
  const agent = roster.agents.get(id);
  return agent ? findAnsweringAgent(roster, agent).id : id;
}

/** A mistyped name must not pass for an agent that has done nothing. */
export function assertKnownAuthor(registry: Registry, selection: Selection): void {
  const error = explainUnknownAuthor(registry, selection);
  if (error) throw error;
}

export function explainUnknownAuthor({ roster, journal }: Registry, { author }: Selection): UserError | undefined {
  const query = "SELECT 1 FROM journal WHERE agent = ? UNION ALL SELECT 1 FROM losses WHERE details ->> 'owner' = ?";
  if (!author || roster.agents.has(author) || journal.db.get(query, author, author)) return undefined;
  const latest = journal.db.all<{ agent: string }>(
    "SELECT agent FROM journal WHERE agent != '' GROUP BY agent ORDER BY max(id) DESC",
  );
  const hint = `Give one of: ${nameSome([THE_PERSON, ...latest.map(({ agent }) => agent)])}. See them all: plan-auditor changes list`;
  return new UserError("unknown_agent", `no agent ${author} has worked here`, hint);
}

/**
 * Returns the selected changes, oldest first. With no author, they are the agents' and our own restores and undos, unless
 * `isEveryones`.
 */
export function selectJournal(
  { journal }: Registry,
  { author, sinceMs, turn, isWanted }: Selection,
  isEveryones: boolean = false,
): JournalRow[] {
  const unasked = author !== undefined ? ["head"] : isEveryones ? [] : ["head", "outside"];
  const causes = ["seen", ...unasked].map((cause) => `'${cause}'`);
  const whose = author === undefined ? [] : [author];
  const turns = typeof turn === "number" ? [turn] : [];
  const conditions = [
    `at_ms >= ? AND cause NOT IN (${causes})`,
    ...whose.map(() => "agent = ?"),
    ...turns.map(() => "turn = ?"),
  ];
  const rows = selectRows(journal, conditions.join(" AND "), sinceMs, ...whose, ...turns).filter(isWanted);
  const last = rows.at(-1);
  return turn === "last" ? rows.filter((row) => row.turn === last?.turn && row.agent === last.agent) : rows;
}

/** Returns the selected losses, oldest first, restored ones too. */
export function selectLost({ journal }: Registry, { author, sinceMs, isWanted }: Selection): Loss[] {
  return selectLosses(journal.db, "at_ms >= ? AND state NOT IN ('unsaved', 'replaced')", sinceMs).filter(
    (loss) => (author === undefined || loss.owner === author) && isWanted(loss),
  );
}

/** A path is a file, a folder or a glob. It need not exist, and may be a link. */
export function createPathTest(path: string): (file: string) => boolean {
  const names = [join(realPathOfFuture(dirname(path)), basename(path)), realPathOfFuture(path)];
  const isMatch = picomatch(names, { dot: true });
  return (file) => names.some((name) => isInside(name, file)) || isMatch(file);
}
