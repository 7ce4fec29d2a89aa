import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { secureSealedFiles } from "../../../../daemon/rules/guards/secure-sealed";
import { loadEdits } from "../../../../daemon/storage/scratch/edits";
import { storeFiles } from "../../../../daemon/storage/scratch/store-files";
import { BlobStore } from "../../../../daemon/storage/workspace/blob-store";
import { toHash } from "../../../../daemon/storage/workspace/content-ref";
import { describeFile } from "../../../../daemon/storage/workspace/file-content";
import { toContentMap } from "../../../../daemon/storage/workspace/manifests";
import { releasePins } from "../../../../daemon/storage/workspace/pins/pin";
import { shareBlobs } from "../../../../daemon/storage/workspace/share-blobs";
import { ADDER, audited, BROKEN, MENDED, NODE_TEST, TESTS } from "../../../support/adder";
import { createProject, PLAN } from "../../../support/fixtures";
import { stateFile } from "../../../support/proving";

/** Large enough to be pinned. */
const BULK = { "bulk.bin": Buffer.alloc(16_000_000) };
const FILES = { "a.js": "a\n", "b.js": "b\n", "guard.js": "guard\n", "crlf.txt": "one\r\n", ...BULK };
const PINS = ".git/plan-auditor-pins";
const LATER = Date.now() + 86_400_000;

async function storedProject({ init = [], isPacked = true } = {}) {
  const project = await createProject({ ...FILES, ".gitattributes": "*.txt text\n" });
  project.git("init", "-q", ...init);
  project.commitAll();
  if (isPacked) project.git("repack", "-adq");
  project.write({ "new.js": "new\n" });
  const open = (name = "contents") => new BlobStore(join(project.base, name));
  const scan = () =>
    [...Object.keys(FILES), "new.js"].map((path) => ({ path, content: describeFile(project.root, path) }));
  const files = storeFiles(open(), project.root, scan(), (path) => path === "guard.js");
  const hashOf = (path) => toHash(toContentMap(files).get(path));
  return { project, open, scan, files, hashOf, read: (path, name) => open(name).find(hashOf(path))?.toString() };
}

/** Leaves no trace in git of what the files were. */
function rewriteHistory(project) {
  project.write({ "a.js": "rewritten a\n", "b.js": "rewritten b\n" });
  project.git("commit", "-qa", "--amend", "-m", "rewritten");
  project.git("reflog", "expire", "--expire=now", "--all");
  project.git("gc", "-q", "--prune=now");
  const id = execFileSync("git", ["hash-object", "--stdin"], { cwd: project.root, input: "a\n" }).toString().trim();
  expect(() => project.git("cat-file", "-e", id)).toThrow();
}

test.each([
  ["packed objects", {}],
  ["loose objects", { isPacked: false }],
  ["SHA-256 objects", { init: ["--object-format=sha256"] }],
])("%s are not copied, outlive a rewrite, and are let go", async (_, options) => {
  const { project, open, files, hashOf, read } = await storedProject(options);
  const copied = files.filter(({ path }) => open().has(hashOf(path))).map(({ path }) => path);
  expect(copied).toEqual(["guard.js", "crlf.txt", "new.js"]);
  expect(project.git("for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
  rewriteHistory(project);
  expect(read("a.js")).toBe("a\n");

  open().prune(new Set([hashOf("b.js")]), LATER);
  releasePins(project.path(".git"), LATER);
  // Only what git has dropped takes space of its own.
  const unshared = execFileSync("find", [
    project.path(PINS),
    "-path",
    "*/objects/[0-9a-fp]*",
    "-type",
    "f",
    "-links",
    "1",
  ]);
  expect(unshared.toString()).toMatch(/^(.*\/dropped-\w+\.(pack|idx)\n){2}$/);
  expect(read("b.js")).toBe("b\n");

  open().prune(new Set(), LATER);
  releasePins(project.path(".git"), LATER);
  expect(readdirSync(project.path(PINS))).toEqual([]);
});

test("another store keeps a pin that its maker has let go of, in a workspace that has moved", async () => {
  const { project, open, scan, files, hashOf, read } = await storedProject();
  const manifests = [open().putManifest(files)];
  shareBlobs({ from: open().folder, to: open("other").folder, blobs: { manifests, others: [] } });
  expect(open("other").has(hashOf("a.js"))).toBe(false);
  open().prune(new Set(), LATER);
  releasePins(project.path(".git"), LATER);
  const working = toContentMap(scan());
  renameSync(project.root, `${project.root}-moved`);
  secureSealedFiles(open("other"), `${project.root}-moved`, { files, found: [] }, working);
  expect(open("other").has(hashOf("a.js"))).toBe(false);
  expect([read("a.js", "other"), read("guard.js", "other")]).toEqual(["a\n", "guard\n"]);
  renameSync(`${project.root}-moved`, project.root);
});

test("a fresh clone's objects serve, and without .git only a file that has also changed is lost", async () => {
  const { project, open, scan, files, read } = await storedProject();
  project.git("clone", "-q", "--bare", "--no-local", ".", "../again");
  rmSync(project.path(".git"), { recursive: true });
  renameSync(project.path("../again"), project.path(".git"));
  expect(read("a.js")).toBe("a\n");

  rmSync(project.path(".git"), { recursive: true });
  project.write({ "b.js": "changed\n" });
  secureSealedFiles(open(), project.root, { files, found: [] }, toContentMap(scan()));
  expect(existsSync(project.path(".git"))).toBe(false);
  expect(read("bulk.bin")).toHaveLength(16_000_000);
  const edits = files.filter(({ path }) => path === "b.js").map((file) => ({ ...file, isOptional: true }));
  expect(() => loadEdits(open(), edits)).toThrow(expect.objectContaining({ code: "contents_lost" }));
});

test("red before green runs on sealed source that only a pin holds, and uninstalling removes the pin", async () => {
  const plan = { task: "t", steps: [{ id: 1, title: "s", verify: [NODE_TEST], must_fail_first: true }] };
  const notes = Object.fromEntries(Array.from({ length: 1000 }, (_, at) => [`notes/${at}.md`, `${at}\n`]));
  const project = await createProject({ ...ADDER, ...BROKEN, ...notes, [PLAN]: plan, "a.js": "a\n" });
  project.git("init", "-q");
  project.git("-c", "core.bigFileThreshold=1", "add", "-A");
  project.commitAll();
  await project.ok("plan verify --no-baseline");
  const store = new BlobStore(stateFile(project, "contents"));
  const isCopied = (path) => store.has(toHash(describeFile(project.root, path)));
  expect([TESTS, "add.js", "notes/1.md"].map(isCopied)).toEqual([true, false, false]);
  project.write(MENDED);
  rewriteHistory(project);
  expect(await audited(project)).toMatch(/^PASS/);
  await project.ok("uninstall --delete-state --yes");
  expect(existsSync(project.path(PINS))).toBe(false);
});
