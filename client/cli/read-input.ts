// A bundle of its own, to keep the decoder off the start-up path.
import { createReadStream } from "node:fs";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";
import { codeOf, hasCode, messageOf, UserError } from "../../shared/errors";

/** The text of a file, or of standard input for "-". */
export async function readInput(file: string, maxBytes: number): Promise<string> {
  const label = file === "-" ? "standard input" : file;
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of file === "-" ? process.stdin : createReadStream(file)) {
      size += chunk.length;
      if (size > maxBytes) throw new UserError("limit_exceeded", `${label} has over ${maxBytes} bytes`, "Shorten it.");
      chunks.push(chunk);
    }
    const bytes = Buffer.concat(chunks);
    return new TextDecoder(getBOMEncoding(bytes) ?? "utf-8", { fatal: true }).decode(bytes);
  } catch (error) {
    if (error instanceof UserError || !codeOf(error)) throw error;
    if (hasCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA"))
      throw new UserError("bad_usage", `${label} is not valid UTF-8`, "Save it as UTF-8.");
    throw new UserError("bad_usage", `${label} cannot be read: ${messageOf(error)}`, "Check its path.");
  }
}
