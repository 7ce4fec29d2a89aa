// Notes of where a conversation has worked. Each hook is a new process, and several may run at once, so each note is a
// file of its own. Without them a hook still finds the workspace in every usual case.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type Environment, stateHome } from "../../shared/location/home";
import { shortHash } from "../../shared/location/identity";
import { tryJson } from "../../shared/loose";
import { unlessUnusable } from "../unusable";

const FORGET_AFTER_MS = 30 * 86_400_000;

/** A workspace that has heard from the conversation's agent, or from one of its subagents. */
export interface Visit {
  root: string;
  subagent?: string | undefined;
}

export class Conversation {
  /** Undefined if the host named no conversation. Nothing is noted then. */
  private readonly folder: string | undefined;
  private names: string[];

  constructor(session: string, env: Environment) {
    const folder = session ? join(stateHome(env), "sessions", `${shortHash(session.slice(0, 1000))}.d`) : undefined;
    this.folder = folder;
    this.names = (folder && existsSync(folder) && unlessUnusable(() => readdirSync(folder))) || [];
  }

  /** The workspace that it began in. */
  get home(): string | undefined {
    return this.read("home");
  }

  set home(root: string) {
    this.write("home", root);
  }

  /** The host's id for the turn, where it gives one. */
  get turn(): string | undefined {
    return this.read("turn");
  }

  set turn(id: string) {
    this.write("turn", id);
  }

  listVisits(exceptRoots: string[] = []): Visit[] {
    const known = exceptRoots.map((root) => `in-${shortHash(root)}`);
    const names = this.names.filter((name) => name.startsWith("in-") && !known.some((each) => name.startsWith(each)));
    return names.flatMap((name) => this.read<Visit>(name) ?? []);
  }

  /** Whether this subagent has been there or, with none, anyone in the conversation. */
  hasVisited(visit: Visit): boolean {
    const start = visit.subagent === undefined ? `in-${shortHash(visit.root)}` : nameVisit(visit);
    return this.names.some((name) => name.startsWith(start));
  }

  /** Notes a visit, and returns whether it is the first of anyone in the conversation to that workspace. */
  noteVisit(visit: Visit): boolean {
    const name = nameVisit(visit);
    if (this.names.includes(name)) return false;
    const isFirst = !this.hasVisited({ root: visit.root });
    this.write(name, visit);
    return isFirst;
  }

  /** Returns true at most once in each period, for one visit. */
  isDue(visit: Visit, periodMs: number): boolean {
    const touch = (file: string): boolean => {
      if (Math.abs(Date.now() - statSync(file).mtimeMs) < periodMs) return false;
      utimesSync(file, new Date(), new Date());
      return true;
    };
    return unlessUnusable(() => touch(join(this.folder ?? "", nameVisit(visit)))) ?? false;
  }

  /** Notes the workspaces that were told of a command's start. Its end must reach them, wherever the agent is by then. */
  openCommand(key: string, roots: string[]): void {
    for (const root of roots) this.write(`command-${shortHash(key)}-${shortHash(root)}`, root);
  }

  closeCommand(key: string): string[] {
    const names = this.names.filter((name) => name.startsWith(`command-${shortHash(key)}-`));
    const roots = names.flatMap((name) => this.read<string>(name) ?? []);
    for (const name of names) unlessUnusable(() => rmSync(join(this.folder ?? "", name)));
    return roots;
  }

  /** One that is resumed must still answer for its work in other workspaces, so those notes stay. */
  end(): void {
    const { folder, home } = this;
    if (folder && this.listVisits().every(({ root }) => root === home))
      unlessUnusable(() => rmSync(folder, { recursive: true, force: true }));
  }

  private read<T>(name: string): T | undefined {
    if (!this.folder || !this.names.includes(name)) return undefined;
    const file = join(this.folder, name);
    return tryJson(unlessUnusable(() => readFileSync(file, "utf8")) ?? "") as T | undefined;
  }

  private write(name: string, value: unknown): void {
    const { folder } = this;
    if (!folder) return;
    unlessUnusable(() => {
      const isNew = this.names.length === 0;
      if (isNew) mkdirSync(folder, { recursive: true, mode: 0o700 });
      writeFileSync(join(folder, name), JSON.stringify(value));
      this.names = [...new Set([...this.names, name])];
      if (isNew) forgetOldConversations(dirname(folder));
    });
  }
}

function nameVisit({ root, subagent }: Visit): string {
  return `in-${shortHash(root)}-${shortHash(subagent?.slice(0, 1000) ?? "")}`;
}

/** A host that is killed reports no end. */
function forgetOldConversations(sessions: string): void {
  for (const other of readdirSync(sessions).map((name) => join(sessions, name)))
    if (Date.now() - statSync(other).mtimeMs > FORGET_AFTER_MS) rmSync(other, { recursive: true, force: true });
}
