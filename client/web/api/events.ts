import { refreshAll } from "./resource";

const RECONNECT_MS = 1500;
/** An agent's heartbeat, and the lack of one, send no event. */
const POLL_MS = 15_000;

/** Refreshes what is shown whenever the daemon says that something changed. */
export function followEvents(): void {
  let stream: EventSource | undefined;
  let retry: number | undefined;

  function reconnect(): void {
    clearTimeout(retry);
    stream?.close();
    // A browser allows six connections to one server, so a hidden tab gives its own up.
    if (document.hidden) return;
    stream = new EventSource("/api/events");
    stream.onmessage = refreshAll;
    stream.onerror = () => {
      stream?.close();
      retry = window.setTimeout(reconnect, RECONNECT_MS);
      // A stream does not say why it failed. A request does.
      void refreshAll();
    };
  }

  reconnect();
  document.addEventListener("visibilitychange", reconnect);
  setInterval(refreshAll, POLL_MS);
}
