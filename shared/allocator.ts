/**
 * What the daemon is started with. Left alone, glibc keeps up to 64 MB of freed memory for each thread once it has seen
 * a large buffer. Other systems ignore these.
 */
export const ALLOCATOR_VARIABLES: Record<string, string> = { MALLOC_MMAP_THRESHOLD_: "131073" };

/** Keeps them from the programs that this process starts. Its own allocator has read them already. */
export function forgetAllocatorVariables(): void {
  for (const [name, value] of Object.entries(ALLOCATOR_VARIABLES))
    if (process.env[name] === value) delete process.env[name];
}
