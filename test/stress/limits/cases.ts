// The shapes that most cases have.
import { expect } from "vitest";
import { type CappedProject, MEMORY_CAP_BYTES } from "./capped";

export type Case = ((project: CappedProject) => unknown) & { isCostly?: boolean };
export type Cases = Record<string, Case>;

/** A case that takes long or leaves state behind. It runs only in the full form, with a daemon of its own. */
export function costly(run: Case): Case {
  return Object.assign(run, { isCostly: true });
}

export const times = (count: number, make) => Array.from({ length: count }, (_, index) => make(index));

/** A refusal must say what the limit is. */
export function naming(limit: number): RegExp {
  return new RegExp(`(limit is|limit of|at most|than|over|above|1 to|exceeded) \\(?${limit}\\b`);
}

/** `send` makes an input of the given size, and gives the answer. `far` is a size far past the limit. */
export function refusedPast(
  limit: number,
  send: (project: CappedProject, size: number) => unknown,
  far?: number,
): Case {
  return async (project) => {
    for (const size of [limit + 1, far].filter(Boolean)) expect(await send(project, size)).toMatch(naming(limit));
  };
}

/** The file is tried one byte too large, and too large to be read under the cap. */
export function fileRefusedPast(limit: number, file: string, read: (project: CappedProject) => unknown): Case {
  const send = (project, bytes) => {
    project.writeSparse(file, bytes);
    return read(project);
  };
  return refusedPast(limit, send, 2 * MEMORY_CAP_BYTES);
}

export function requestRefusedPast(
  limit: number,
  method: string,
  paramsOf: (size: number) => object,
  far?: number,
): Case {
  return refusedPast(limit, (project, size) => project.ask(method, paramsOf(size)), far);
}

/** How many of the smallest items, such as `{},`, a file of this size has room for. */
export function itemsIn(bytes: number): number {
  return Math.floor((bytes - 500) / 3);
}

/** Makes as many calls as the limit allows, and one more. */
export function filledPast(limit: number, method: string, paramsOf: (index: number) => object): Case {
  return async (project) => {
    const client = project.client();
    for (let index = 0; index < limit; index++) await client.call(method, paramsOf(index));
    await expect(client.call(method, paramsOf(limit))).rejects.toThrow(naming(limit));
  };
}
