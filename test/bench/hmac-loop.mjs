// The baseline of `evidence verify`: reads every row of the state folder given, and makes one HMAC of each.
import { createHmac } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import Sqlite from "better-sqlite3";

const [stateDir, expected] = process.argv.slice(2);
const key = Buffer.from(readFileSync(join(stateDir, "key"), "utf8").trim());
let rows = 0;

function sign(body) {
  createHmac("sha256", key).update(body).digest("hex");
  rows++;
}

for (const name of readdirSync(join(stateDir, "archive"))) {
  const bytes = gunzipSync(readFileSync(join(stateDir, "archive", name)));
  for (let start = 0, end; start < bytes.length; start = end + 1) {
    end = bytes.indexOf(10, start);
    sign(bytes.subarray(start + 65, end));
  }
}
const db = new Sqlite(join(stateDir, "ledger.db"));
for (const body of db.prepare("SELECT body FROM records").pluck().iterate()) sign(body);
if (rows !== Number(expected)) throw new Error(`read ${rows} rows of ${expected}`);
