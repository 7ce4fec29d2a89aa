import { isSystemError } from "../shared/errors";

/** For a client's own notes. It must still work if they are missing, or the disk is full. */
export function unlessUnusable<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (error) {
    if (isSystemError(error)) return undefined;
    throw error;
  }
}
