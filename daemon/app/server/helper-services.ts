import { stateFiles } from "../../../shared/location/workspace";
import type { Overrides } from "../../../shared/protocol/results";
import { secretsIn } from "../../base/process/redact";
import type { NotifierOptions } from "../../state/context/post-news";
import { Services } from "../../state/context/services";
import { openLog } from "./log";

/** Returns the services of a process that works beside the daemon, and writes to its log. */
export function createHelperServices({ workspace, key: sent }: NotifierOptions, overrides: Overrides = {}): Services {
  const key = sent && { id: sent.id, source: sent.source, bytes: Buffer.from(sent.base64, "base64") };
  // The log is opened for each line, since opening it would bring back a state folder that was deleted.
  const write =
    (level: "info" | "warn" | "error") =>
    (fields: object, message: string): void => {
      const { log, close } = openLog(stateFiles(workspace).log, [
        ...secretsIn(process.env),
        key?.bytes.toString() ?? "",
      ]);
      log[level](fields, message);
      void close();
    };
  const log = { info: write("info"), warn: write("warn"), error: write("error") };
  return new Services(workspace, key, { log, overrides });
}
