// A bundle of its own, to keep the library off the start-up path.
import open from "open";

/** The address is printed too, so a machine with no browser is no failure. */
export async function openBrowser(url: string): Promise<void> {
  const opener = await open(url).catch(() => undefined);
  opener?.on("error", () => {});
}
