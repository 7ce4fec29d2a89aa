import { isSystemError } from "../../shared/errors";

/** For a hook's own notes. It must still decide if they are missing, or the disk is full. */
export function unlessUnusable<T>(use: () => T): T | undefined {
  try {
    return use();
  } catch (error) {
    if (isSystemError(error)) return undefined;
    throw error;
  }
}
