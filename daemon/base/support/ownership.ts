import { identifyProcess, isAlive, type ProcessId } from "../../../shared/processes";

/**
 * Says whether a row that stands for work in progress is still in use. Another process's row is while that process
 * lives. Our own is only while the work runs, so that a row we failed to delete does not block everyone for ever.
 */
export class Ownership<Token> {
  private readonly held = new Set<Token>();

  /** It is asked for only when needed, since on macOS that starts a program. */
  get self(): ProcessId {
    return identifyProcess(process.pid);
  }

  async holding<T>(token: Token, work: () => Promise<T>): Promise<T> {
    this.held.add(token);
    try {
      return await work();
    } finally {
      this.held.delete(token);
    }
  }

  isHeld(token: Token, owner: ProcessId): boolean {
    return owner.pid === process.pid ? this.held.has(token) : isAlive(owner);
  }
}
