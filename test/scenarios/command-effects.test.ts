import { execFileSync } from "node:child_process";
import { linkSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeEach, describe, expect, test, vi } from "vitest";
import { commandsIn } from "../../daemon/base/shell/commands";
import { mayAffectFiles, predictEffects } from "../../daemon/rules/effects/predict";
import { toByteString } from "../../daemon/storage/workspace/names";
import { LIMITS } from "../../shared/limits";
import { COMMANDS } from "../support/effects/commands";
import { Trials } from "../support/effects/trial";

const trials = new Trials();
afterAll(() => trials.remove());
beforeEach(() => {
  for (const name of ["HOME", "GIT_CONFIG_NOSYSTEM"]) vi.stubEnv(name, trials.env[name]);
});

/** Where comparing the states before and after gives the wrong answer: the right one, and why. */
const DIFFERENCES = {
  "submodules: git rm -f other": {
    effects: ["discard other/o.txt"],
    reason: "Git also takes it out of .gitmodules, which is committed and loses nothing.",
  },
  "unstaged: git stash pop": { effects: [], reason: "It changes only a committed file, and loses nothing." },
  "unstaged: git stash && git merge calm && git stash pop": {
    effects: ["discard mod.txt", "discard src/a.ts"],
    reason: "The work is off the disk in between, and stays off if the merge fails.",
  },
  "unstaged: git checkout -m clash": {
    effects: ["rewrite mod.txt"],
    reason: "The work is still in the file, between conflict markers.",
  },
};

const predict = (line, known) => predictEffects(commandsIn(line, known.root, trials.env), known);

/** The states before and after cannot show that a file was staged on its way to a commit, or to being discarded. */
function summarise(effects) {
  const isPassing = ({ path, action }) =>
    action === "stage" && effects.some((other) => other.path === path && /commit|discard/.test(other.action));
  const lines = effects
    .filter((effect) => !isPassing(effect))
    .map(({ path, action }) => `${action} ${path.slice(trials.folder.length + 1).replace(/^ws\//, "")}`);
  return [...new Set(lines)].sort();
}

describe.for(Object.keys(COMMANDS))("in the %s repository", (template) => {
  test.for(COMMANDS[template])("%j is predicted as it runs", async (line) => {
    const { known, run, existed, isUntouched } = trials.prepare(template);
    const { commands } = await predict(line, known);
    expect(isUntouched()).toBe(true);
    const predicted = summarise(commands.flatMap(({ files }) => files).filter(({ path }) => existed(path)));
    const observed = summarise(run(line).effects);
    const difference = DIFFERENCES[`${template}: ${line}`];
    if (difference) expect(observed).not.toEqual(difference.effects);
    expect(predicted).toEqual(difference?.effects ?? observed);
    if (predicted.length > 0) expect(mayAffectFiles(commandsIn(line, known.root, trials.env))).toBe(true);
  });
});

test.for([
  ["busy", "git reset --hard", ["added.txt", "gone.txt", "mod.txt", "removed.txt"]],
  ["busy", "git reset --hard adds", ["new.txt", "notes/n.md"]],
  ["busy", "cd src && git checkout -- :/", ["both.txt", "src/a.ts"]],
  ["busy", "git -C src clean -fdx", ["src/deep/.env"]],
  ["busy", "git stash save -u my work", ["mod.txt", "notes/n.md"]],
  ["busy", "git add -A", ["gone.txt", "new.txt"]],
  ["busy", `git add -A && git commit -am "$(echo "it's") $HOME"`, ["mod.txt", "new.txt", "removed.txt"]],
  ["busy", "git rm -rf src", ["src/a.ts"]],
  ["busy", "git mv src lib", ["src/deep/c.ts"]],
  ["busy", "cd src; rm -r *", ["src/deep/c.ts"]],
  ["busy", "mv src lib", ["src/deep/c.ts", "src/new.ts"]],
  ["busy", "cp -r src/deep/. .", [".env"]],
  ["busy", "cd src && for f in *.ts; do sed -i -e s/word/x/ $f; done", ["src/a.ts", "src/new.ts"]],
  ["busy", "tee -a mod.txt new.txt <<< more", ["new.txt"]],
  ["busy", "cd src; { echo x; } > a.ts 2> b.ts", ["src/a.ts"]],
  ["unstaged", "git apply -R ../work.patch", ["src/a.ts"]],
  ["unstaged", "cd src && git diff . | git apply -R", ["src/a.ts"]],
  ["submodules", "git submodule update --force --recursive", ["sub/deep/z.txt", "sub/x.txt"]],
  ["merging", "git merge --abort", ["conflict.txt"]],
  ["unborn", "git reset --hard", ["added.txt"]],
  ["worktrees", "git -C ../dirty reset --hard", ["../dirty/mod.txt"]],
  ["subfolder", "git stash -u", ["../lib/new.txt", "mod.txt"]],
  ["names", "git reset --hard", ["*.txt", "-rf", "app/(x)/[id].ts", "it's.txt", "new\nline.txt", "é.txt"]],
  ["names", "rm -- *", ["*.txt", "-rf", 'q"uote.txt', "é.txt"]],
])("in the %s repository, %j narrowed to %j does the job for those alone", async ([template, line, names]) => {
  const { known, run, existed } = trials.prepare(template);
  const paths = names.map((name) => toByteString(join(known.root, name)));
  const { files, narrow } = (await predict(line, known)).commands.at(-1);
  const wanted = summarise(files.filter(({ path }) => paths.includes(path)));
  expect(wanted).toHaveLength(paths.length);
  expect(narrow([])).toContain(/^(git )?(mv|cp) /.test(line) ? "<your file> <new name>" : "<your files>");

  const narrowed = narrow(paths);
  const again = (await predict(narrowed, known)).commands.flatMap((command) => command.files);
  expect(summarise(again.filter(({ path }) => existed(path))), narrowed).toEqual(wanted);
  const { status, stderr, effects } = run(narrowed);
  expect({ status, effects: summarise(effects) }, `${narrowed}\n${stderr}`).toEqual({ status: 0, effects: wanted });
});

// These are never run: what they do depends on more than the words, or on another system's programs.
test.for([
  ["./wipe.sh; bash wipe.sh; python -c 'import os; os.remove(\"mod.txt\")'", []],
  ['rm -rf "$X" $X/* "$(mktemp -d)"/src ~other', []],
  ['cd "$X" && rm -rf * && git reset --hard', []],
  ["if lint; then cd src; fi; rm a.ts mod.txt", []],
  ['git stash push -- "$X"; git checkout -f $X; git clean -fd $X; git add $X; git commit -m x $X', []],
  ["lint | xargs rm; lint | xargs git checkout --; find . -user me -delete", []],
  ["GIT_INDEX_FILE=other git add -A; git add -p", []],
  ["rm -rf .git; git init; git add -A", []],
  ["f() { f; f; }; f; a='eval $a'; eval $a", []],
  ["echo mod.txt | awk '{print $1 $2}' | xargs rm; echo mod.txt | sed -e s/x/x/ -e d | xargs rm", []],
  ["rm $X mod.txt", ["discard mod.txt"]],
  ["sudo -u me rm mod.txt", ["discard mod.txt"]],
  ["sed -i '' s/word/x/ mod.txt", ["rewrite mod.txt"]],
  ['cp "$X" mod.txt', ["discard mod.txt"]],
  ["git fetch && git reset --hard origin/new", ["discard mod.txt", "discard src/a.ts"]],
  ["lint && git commit -m x src || git checkout src", ["commit src/a.ts", "discard src/a.ts"]],
  ["if lint; then git add src; else git restore src; fi", ["discard src/a.ts"]],
  ["git add src && lint || git restore src", ["stage src/a.ts"]],
])("%j is taken to have the effects %j", async ([line, effects]) => {
  const { commands } = await predict(line, trials.prepare("unstaged").known);
  expect(summarise(commands.flatMap(({ files }) => files))).toEqual(effects);
});

test("past the limit, the files that git does not hold are still listed", async () => {
  const root = join(trials.base, "large");
  for (const folder of ["a", "z"]) mkdirSync(join(root, folder), { recursive: true });
  writeFileSync(join(root, "z/work"), "");
  for (let index = 0; index <= LIMITS.predictedFiles; index++) linkSync(join(root, "z/work"), join(root, `a/${index}`));
  for (const name of ["z/.env", "z/run.log", "z/committed"]) writeFileSync(join(root, name), "");
  writeFileSync(join(root, ".gitignore"), ".env\n*.log\n");
  execFileSync("git", ["init", "-q"], { cwd: root, env: trials.env });
  const { commands } = await predict("rm -r a z", { root, uncommitted: new Map([["z/work", "added"]]) });
  const late = commands[0].files.slice(LIMITS.predictedFiles).map(({ path }) => path);
  expect(late.sort()).toEqual([join(root, "z/.env"), join(root, "z/work")]);
});

test("a list of names is read up to the limit, and not past it", async () => {
  const root = join(trials.base, "long");
  mkdirSync(root);
  writeFileSync(join(root, "work"), "");
  const countEffects = async (bytes) => {
    writeFileSync(join(root, "list"), "work\n".padEnd(bytes, "x"));
    return (await predict("cat list | head -1 | xargs rm", { root, uncommitted: new Map() })).commands.length;
  };
  expect(await countEffects(LIMITS.predictedTextBytes)).toBe(1);
  expect(await countEffects(LIMITS.predictedTextBytes + 1)).toBe(0);
});
