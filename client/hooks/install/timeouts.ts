/** How long a host waits for our hook. Codex allows its end hooks no more than 3 seconds. */
export const SECONDS = { usual: 30, stop: 600, end: 3 } as const;
