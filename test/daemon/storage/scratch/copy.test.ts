import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { cleanCopy, completeIfLacking, refreshCopy, refreshIfLacking } from "../../../../daemon/storage/scratch/copy";
import { readLayout, writeLayout } from "../../../../daemon/storage/scratch/layout";
import { pruneCopies, returnCopy, takeCopy } from "../../../../daemon/storage/scratch/pool";
import { findMentions, movePaths } from "../../../../daemon/storage/scratch/references";
import { removeSandboxes } from "../../../../daemon/workflow/runs/sandbox/create";
import { LIMITS } from "../../../../shared/limits";
import { createProject } from "../../../support/fixtures";

const LARGE = "large\n".repeat(10_000);

/** A request for a copy in which every large ignored file is a stand-in. */
function requestFor(project, root = project.root, name = "copy") {
  const folder = join(project.base, "copies", name);
  const surroundings = { environments: [], home: project.env.HOME, excluded: [dirname(folder)] };
  return { folder, roots: [root], surroundings, allowance: 0 };
}

function copyOf(project, root = project.root, name = "copy"): string {
  return refreshCopy(requestFor(project, root, name))[0];
}

function run(project, cwd: string, script: string): string {
  const env = { ...project.env, GIT_AUTHOR_NAME: "a", GIT_COMMITTER_NAME: "a", EMAIL: "a@example.invalid" };
  return execFileSync("sh", ["-ec", script], { cwd, env, encoding: "utf8", stdio: "pipe" }).trim();
}

function link(project, path: string, target: string): void {
  fs.mkdirSync(dirname(project.path(path)), { recursive: true });
  fs.symlinkSync(target, project.path(path));
}

function requireAccessTimes(context, request): void {
  context.skip(!readLayout(request.folder).recordsReads.links, "needs a volume that records access times");
}

describe("a write in a copy does not reach", () => {
  test.for([
    ["an installed package", "node_modules/dep/x", "node_modules/dep/x", () => {}],
    ["a hoisted package", "../node_modules/dep/x", "../node_modules/dep/x", () => {}],
    ["a virtual environment", ".venv/lib/x", ".venv/lib/x", (p) => p.write({ ".venv/pyvenv.cfg": "" })],
    ["a neighbour that a file names", "../lib/x", "../lib/x", (p) => p.write({ "package.json": '"file:../lib"' })],
    ["a folder behind a relative link", "../far/x", "out/x", (p) => link(p, "out", "../far")],
    ["a file behind an absolute link", "../far/x", "out", (p) => link(p, "out", p.path("../far/x"))],
    ["the workspace, by an absolute link", "x", "again", (p) => link(p, "again", p.path("x"))],
    ["the workspace, by a link that climbs too far", "x", "up", (p) => link(p, "up", "../".repeat(40) + p.path("x"))],
    ["a package that npm has linked", "../far/x", "node_modules/l/x", (p) => link(p, "node_modules/l", "../../far")],
    ["a file with a name that is not ASCII", "../füße/é", "ü/é", (p) => link(p, "ü", p.path("../füße"))],
    ["what a shim names", "x", "$(cat node_modules/.bin/s)", (p) => p.write({ "node_modules/.bin/s": p.path("x") })],
    ["what an ignored file names", "x", "$(cat .env)", (p) => p.write({ ".env": p.path("x"), ".gitignore": ".env" })],
    [
      "an editable install outside, named through a link",
      "../lib/x",
      "$(cat .venv/lib/site-packages/l.pth)/x",
      (p) => {
        link(p, "../alias", p.base);
        p.write({ ".venv/pyvenv.cfg": "", ".venv/lib/site-packages/l.pth": p.path("../alias/lib") });
      },
    ],
  ])("%s", async ([, real, written, prepare]) => {
    const project = await createProject({ [real]: "real" });
    prepare(project);
    const copy = copyOf(project);
    const inner = copyOf(project, copy, "inner");
    const change = (word) => `cat ${written}; printf ${word} > ${written}; cat ${written}`;
    expect([run(project, inner, change("inner")), run(project, copy, change("copy"))]).toEqual([
      "realinner",
      "realcopy",
    ]);
    expect(project.read(real)).toBe("real");
  });

  test("a repository, a submodule or a nested one, though git knows what it does there", async () => {
    const project = await createProject({ "../lib/a": "", a: "" });
    run(project, project.path("../lib"), "git init -q; git add -A; git commit -qm lib");
    project.commitAll();
    run(project, project.root, "git -c protocol.file.allow=always submodule -q add ../lib; git commit -qm sub");
    run(
      project,
      project.root,
      "git clone -q ../lib nested; git tag -am one v1; git branch other; echo nested > .git/info/exclude",
    );
    const ask = "git describe; git status -sb; git branch; git submodule status; git -C nested log --oneline";
    const state = "for r in . lib nested; do git -C $r for-each-ref; git -C $r config -l; done";
    const [copy, before] = [copyOf(project), run(project, project.root, state)];
    expect(run(project, copy, ask)).toBe(run(project, project.root, ask));
    run(project, copy, "for r in . lib nested; do git -C $r commit -qm x --allow-empty; git -C $r config a.b c; done");
    expect(run(project, project.root, state)).toBe(before);
    expect(run(project, copyOf(project), ask)).toBe(run(project, project.root, ask));
  });
});

describe("a copy tests its own code", () => {
  const USE = `node -p 'require("sibling")'`;

  test("as one package of a repository, through a sibling and a hoisted link", async () => {
    const project = await createProject({
      "app/index.js": "module.exports = 'real'",
      "sibling/index.js": "module.exports = require('app')",
    });
    project.commitAll();
    link(project, "node_modules/app", project.path("app"));
    link(project, "node_modules/sibling", "../sibling");
    const copy = copyOf(project, project.path("app"));
    expect(run(project, copy, `echo "module.exports = 'own'" > index.js; ${USE}`)).toBe("own");
  });

  test("in a worktree that uses the main checkout's packages", async () => {
    const project = await createProject({ "sibling/index.js": "module.exports = 'main'" });
    project.commitAll();
    link(project, "node_modules/sibling", "../sibling");
    project.git("worktree", "add", "-q", "trees/one");
    project.write({ "trees/one/sibling/index.js": "module.exports = 'own'" });
    expect(run(project, copyOf(project, project.path("trees/one")), USE)).toBe("own");
  });
});

describe("a kept copy", () => {
  const FILES = { ".gitignore": "out", "src/a": "a", "src/b": "b", "out/c": "c", "node_modules/d/e": "e" };
  const describeTree = (project, root) =>
    run(project, root, "find . | sort; find . -type f -perm -u+x; grep -r . . | sort");

  test.for([
    "echo x > node_modules/d/e; touch -r src/a node_modules/d/e",
    "echo new > node_modules/d/f; mkdir -p new/deep; echo > new/deep/g; chmod 500 new/deep",
    "rm -r src/a node_modules/d out",
    "rm -r src; ln -s out src",
    "rm src/a; mkdir src/a; echo x > src/a/x",
    "chmod +x src/b node_modules/d/e",
  ])("is as the workspace again after either has seen: %s", async (script) => {
    const project = await createProject(FILES);
    run(project, copyOf(project), script);
    expect(describeTree(project, copyOf(project))).toBe(describeTree(project, project.root));
    run(project, project.root, `${script}; chmod -R u+w .`);
    expect(describeTree(project, copyOf(project))).toBe(describeTree(project, project.root));
  });

  test("does not copy again what is unchanged, even for a copy of a copy", async () => {
    const project = await createProject(FILES);
    const stamp = (root) => fs.statSync(join(root, "node_modules/d/e")).ctimeMs;
    // A file that has only just been written is copied again, to be safe.
    await expect.poll(() => new Set([1, 2].map(() => stamp(copyOf(project)))).size, { timeout: 10_000 }).toBe(1);
    const before = stamp(copyOf(project));
    expect(stamp(copyOf(project, copyOf(project, project.root, "outer")))).toBe(before);
  });

  test("holds no edit once it is cleaned", async () => {
    const project = await createProject(FILES);
    const copy = copyOf(project);
    run(project, copy, "echo unseen | tee src/a src/unseen out/c");
    cleanCopy(requestFor(project));
    expect(run(project, copy, "grep -rl unseen . || true")).toBe("");
  });

  test("keeps ignored files and keys from other users", async () => {
    const project = await createProject({ ...FILES, "tls.key": "" });
    const copy = copyOf(project);
    const paths = [requestFor(project).folder, ...["", "out", "out/c", "tls.key"].map((path) => join(copy, path))];
    expect(paths.map((path) => fs.statSync(path).mode & 0o077)).toEqual([0, 0, 0, 0, 0]);
  });
});

describe("stand-ins", () => {
  const FILES = { ".gitignore": "data", "data/a": LARGE, "data/b": LARGE, "data/c": LARGE, "../near/x": "near" };

  test.for([
    ["ls -l data; test -s data/a", false],
    ["rm -r data", false],
    ["echo new > data/a", false],
    ["cat data/a", true],
    ["cp data/a mine", true],
    ["mv data/a mine; head -c 1 mine; rm mine", true],
    ["test -e ../near/x || true", true],
    ["echo > ../near/x || true", true],
  ])("after `%s` the copy is found lacking: %s", async ([script, isLacking], context) => {
    const project = await createProject(FILES);
    const [copy, request] = [copyOf(project), requestFor(project)];
    requireAccessTimes(context, request);
    run(project, copy, script);
    expect(refreshIfLacking(request)).toBe(isLacking);
    if (isLacking) run(project, copy, script);
    expect([refreshIfLacking(request), project.read("../near/x")]).toEqual([false, "near"]);
  });

  test("give way file by file, and then for the whole folder", async (context) => {
    const project = await createProject(FILES);
    const [copy, request] = [copyOf(project), requestFor(project)];
    requireAccessTimes(context, request);
    const isReal = (name) => fs.statSync(join(copy, "data", name)).blocks * 512 >= LARGE.length;
    const seen = ["a", "b"].map((name) => {
      run(project, copy, `cat data/${name}`);
      refreshIfLacking(request);
      return ["a", "b", "c"].filter(isReal).join("");
    });
    expect(seen).toEqual(["a", "abc"]);
  });

  test("are filled from the real files in a copy of a copy", async (context) => {
    const project = await createProject(FILES);
    const request = requestFor(project, copyOf(project), "inner");
    const [inner] = refreshCopy(request);
    requireAccessTimes(context, request);
    run(project, inner, "cat data/a ../near/x || true");
    refreshIfLacking(request);
    expect(run(project, inner, "cat data/a ../near/x")).toBe(`${LARGE}near`);
  });

  test("are filled in a sandbox, where the work stays", async (context) => {
    const project = await createProject({ ...FILES, gone: "" });
    const root = copyOf(project);
    requireAccessTimes(context, requestFor(project));
    run(project, root, "cat data/a data/b ../near/x || true; echo mine > data/b; echo mine > work; rm gone");
    project.write({ later: "" });
    expect([1, 2].map(() => completeIfLacking({ root, excluded: [] }))).toEqual([true, false]);
    expect(run(project, root, "cat data/a data/b work ../near/x; ls")).toBe(`${LARGE}mine\nmine\nneardata\nwork`);
  });

  test("are not filled through a link that has taken their folder's place", async (context) => {
    const project = await createProject(FILES);
    const root = copyOf(project);
    requireAccessTimes(context, requestFor(project));
    const elsewhere = join(project.base, "elsewhere");
    run(project, root, `cat data/a; mv data moved; mkdir ${elsewhere}; ln -s ${elsewhere} data`);
    expect([completeIfLacking({ root, excluded: [] }), fs.readdirSync(elsewhere)]).toEqual([true, []]);
  });

  test.for(["find data -name 0", "ls data/part/0 || true"])(
    "hold a vast folder's place until `%s`",
    async (script, context) => {
      const project = await createProject({ ".gitignore": "data", "data/part/0": "" });
      const { copiedIgnoredFiles } = LIMITS;
      Object.assign(LIMITS, { copiedIgnoredFiles: 1 });
      context.onTestFinished(() => void Object.assign(LIMITS, { copiedIgnoredFiles }));
      const [copy, request] = [copyOf(project), requestFor(project)];
      requireAccessTimes(context, request);
      expect([refreshIfLacking(request), run(project, copy, script), refreshIfLacking(request)]).toEqual([
        false,
        "",
        true,
      ]);
      expect([run(project, copy, script), refreshIfLacking(request)]).toEqual(["data/part/0", false]);
    },
  );

  test("take the place of another project's packages that a linked one does not declare", async (context) => {
    const project = await createProject({
      "../far/away/node_modules/a/package.json": { dependencies: { "@s/b": "1" } },
      ...Object.fromEntries(["@s/b", "c"].map((name) => [`../far/away/node_modules/${name}/x`, name])),
    });
    link(project, "node_modules/a", project.path("../far/away/node_modules/a"));
    const [copy, request] = [copyOf(project), requestFor(project)];
    requireAccessTimes(context, request);
    const read = (name) => [run(project, copy, `cat node_modules/a/../${name}/x || true`), refreshIfLacking(request)];
    expect(["@s/b", "c", "c"].flatMap(read)).toEqual(["@s/b", false, "", true, "c", false]);
  });

  test("are not used on a volume that records no reads", async () => {
    const project = await createProject({ ...FILES, "a.py": 'Path(__file__).parents[1] / "near"' });
    const { folder } = requestFor(project);
    copyOf(project);
    writeLayout(folder, { ...readLayout(folder), recordsReads: { files: false, links: false } });
    fs.appendFileSync(project.path("a.py"), "\n");
    expect(run(project, copyOf(project), "cat data/a ../near/x")).toBe(`${LARGE}near`);
  });
});

test("a sandbox that release 0.1.0 made as a worktree is tested as itself, and removed", async () => {
  const project = await createProject({ "src/a": "project" });
  project.commitAll();
  project.write({ ".venv/pyvenv.cfg": "", ".venv/lib/site-packages/a.pth": project.path("src") });
  const folder = project.path("../sandboxes");
  const sandbox = join(folder, "0123abcd/w/work");
  project.git("worktree", "add", "-q", "--detach", sandbox);
  fs.symlinkSync(project.path(".venv"), join(sandbox, ".venv"));
  fs.writeFileSync(join(sandbox, "src/a"), "sandbox");
  const [copy] = refreshCopy({ ...requestFor(project, sandbox), origin: project.root });
  expect(run(project, copy, "cat $(cat .venv/lib/site-packages/a.pth)/a")).toBe("sandbox");
  removeSandboxes({ folder, roots: [project.root] });
  expect([fs.existsSync(folder), project.git("worktree", "list").split("\n").length, project.read("src/a")]).toEqual([
    false,
    1,
    "project",
  ]);
});

test("the pool gives a copy to one user at a time, and keeps few", async () => {
  const project = await createProject({ "../gone/a": "" });
  const pool = project.path("../pool");
  const take = (origin = project.root) => takeCopy({ pool, origin });
  const taken = [take(), take(), take(), take(project.path("../gone"))];
  const [busy, orphan] = [take(), take()];
  expect(new Set([...taken, busy, orphan]).size).toBe(6);
  for (const folder of taken) returnCopy({ folder });
  fs.renameSync(join(orphan, fs.readdirSync(orphan)[0]), join(orphan, `used-by-${2 ** 22 + 1}-1`));
  fs.rmSync(project.path("../gone"), { recursive: true });
  pruneCopies({ pool });
  expect([taken.filter(fs.existsSync).length, ...[taken[3], orphan, busy].map(fs.existsSync)]).toEqual([
    2,
    false,
    false,
    true,
  ]);
  expect(taken).toContain(take());
  fs.chmodSync(pool, 0o755);
  expect(take()).toBeUndefined();
});

test.for([
  ['require("../../lib/x")', ["/p/lib"]],
  ['join(__dirname, "..", "..", "lib")', ["/p/lib"]],
  ["cat ../lib/x", ["/p/lib"]],
  ['require("../../app/x")', []],
  ["and so on...more", []],
])("%s in /p/app/test/a.js names %j", ([text, expected]) => {
  expect(findMentions(text, "/p/app/test/a.js", "/p/app", "/p/app").filter((path) => path.startsWith("/p/"))).toEqual(
    expected,
  );
});

test("an active conda environment is copied only for a project with Python in it", async () => {
  const project = await createProject({ "a.js": "", "../conda/conda-meta/history": "" });
  const request = requestFor(project);
  request.surroundings.environments = [join(project.base, "conda")];
  const isCopied = () => fs.existsSync(join(refreshCopy(request)[0], "../conda/conda-meta/history"));
  expect(isCopied()).toBe(false);
  project.write({ "a.py": "" });
  expect(isCopied()).toBe(true);
});

test("only whole paths are moved, and only once", () => {
  const moves = new Map([["/p/app", "/c/w/p/app"]]);
  expect(movePaths("/p/app:/p/app/x /p/apple /c/w/p/app", moves)).toBe("/c/w/p/app:/c/w/p/app/x /p/apple /c/w/p/app");
});
