// A worktree that is removed in mid-turn never hears of the stop, so nothing audits what the agent did there.
import { ignoring } from "../../../shared/errors";
import { stateFiles } from "../../../shared/location/workspace";
import type { HookAnswer } from "../../../shared/protocol/hooks";
import { nameSome, oneLine } from "../../../shared/text";
import { withRegistry } from "../../state/agents/registry";
import { listRepositoryWorkspaces, type RepositoryWorkspace } from "../../state/context/repository-workspaces";
import { listChanges } from "../../state/journal/read";
import { AUTHORED } from "../../state/journal/rows";
import { UNUSABLE_LEDGER } from "../../storage/ledger/damage";
import { withDatabase } from "../../storage/ledger/database";
import { toText } from "../../storage/workspace/names";
import type { Hook } from "./hook";
import { joinAnswers } from "./news";

const RECENT_MS = 3_600_000;
const CHANGED_IN_OPEN_TURN = `SELECT DISTINCT path FROM journal JOIN agents ON agents.id = journal.agent
  WHERE agent = ? AND turn = details ->> '$.session.turn.number' AND cause IN (SELECT value FROM json_each(?))`;

/** Tells the person, once, of such work that was committed on a branch, or lost, and not merged here. */
export async function addRemovedWorkNews(hook: Hook, answer: HookAnswer): Promise<HookAnswer> {
  const { services, agent, parent } = hook;
  if (agent === undefined || parent !== undefined || answer.refusal !== undefined) return answer;
  const unaudited = listRepositoryWorkspaces(services.workspace)
    .filter(({ removedMs = 0 }) => removedMs > Date.now() - RECENT_MS)
    .flatMap((removed) => {
      const paths = listUnaudited(removed, agent);
      const merged = listChanges(services, { agents: [agent], paths }).map(({ path }) => path);
      const left = paths.filter((path) => !merged.includes(path));
      return left.length > 0
        ? { key: `removed ${removed.workspace.id}`, note: describeWork(removed, agent, left) }
        : [];
    });
  if (unaudited.length === 0) return answer;
  const notes = await withRegistry(services, ({ roster }) => {
    const known = roster.agents.get(agent);
    if (!known?.session) return [];
    const { told = [] } = known.session;
    const news = unaudited.filter(({ key }) => !told.includes(key));
    known.session.told = [...told, ...news.map(({ key }) => key)];
    roster.save(known);
    return news.map(({ note }) => note);
  });
  return joinAnswers(answer, ...notes.map((warning) => ({ warning })));
}

function listUnaudited({ workspace }: RepositoryWorkspace, agent: string): string[] {
  const read = (): { path: string }[] =>
    withDatabase(stateFiles(workspace).ledger, (db) => db.all(CHANGED_IN_OPEN_TURN, agent, JSON.stringify(AUTHORED)));
  return (ignoring(UNUSABLE_LEDGER, read) ?? []).map(({ path }) => path);
}

function describeWork({ workspace, branch }: RepositoryWorkspace, agent: string, paths: string[]): string {
  const place = oneLine(`${workspace.root}${branch ? ` (branch ${branch})` : ""}`, 500);
  return `the worktree ${place} was removed before the work of agent ${agent} in ${nameSome(paths.map(toText))} was audited, so that is NOT proven`;
}
