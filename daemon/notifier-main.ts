// The notifier's bundle: a short-lived process that tells the person what is in one ledger's outbox.
import { json } from "node:stream/consumers";
import { createHelperServices } from "./app/server/helper-services";
import type { NotifierOptions } from "./state/context/post-news";
import { emptyOutbox } from "./workflow/notify/notifier";

async function runNotifier(): Promise<void> {
  const services = createHelperServices((await json(process.stdin)) as NotifierOptions);
  await emptyOutbox(services).finally(() => services.close());
}

void runNotifier();
