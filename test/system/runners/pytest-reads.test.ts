import { readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { ChangeReach } from "../../../daemon/rules/selection/reached";
import { workspace } from "../../daemon/rules/test-reports/support";
import { requireProgram } from "../../support/programs";

const PYTEST = ["python3", "-m", "pytest", "-q"];
const HEAD = "import glob, importlib.resources, importlib.util, os, pathlib, pickle, pkgutil, runpy, sqlite3, sys";

/** The body of each file's test. `a_first` loads and reads things before the others need them. */
const TESTS = {
  a_first: `from shop import attribute, by_name, computed, member, patched, pickled, cached, kept
    import shop; shop.Lazy; cached.rates(); kept.rates(); request.getfixturevalue("seed")`,
  attribute: "import shop; shop.attribute.N",
  by_name: 'sys.modules["shop.by_name"].N',
  member: "from shop import member",
  monkeypatched: 'request.getfixturevalue("monkeypatch").setattr("shop." + "patched" * len("x") + ".N", 2)',
  patched: 'from unittest import mock; mock.patch("shop." + "patched" * len("x") + ".N").start()',
  pickled: 'pickle.loads(b"cshop.pickled\\nN\\n.")',
  cached: "from shop import cached; cached.rates()",
  kept: "from shop import kept; kept.rates()",
  fixture: 'request.getfixturevalue("seed")',
  fills: "import adds, sets, subclass, variable",
  registry: 'import registry; assert registry.TABLE["a"] and registry.OPTIONS.level == 2',
  subclasses: "import base; assert base.find()",
  location: `spec = importlib.util.spec_from_file_location("x", "tools/located.py")
    spec.loader.exec_module(importlib.util.module_from_spec(spec)); runpy.run_path("tools/script.py")`,
  resource: '(importlib.resources.files("assets") / "logo.txt").read_text()',
  listing: `list(pkgutil.iter_modules(["plugins"])); glob.glob("globbed/*")
    list(pathlib.Path("paths").glob("*")); list(os.walk("walked"))`,
  seeking: `os.path.isfile("a.flag"); os.access("b.flag", os.F_OK); os.path.lexists("c.flag")
    pathlib.Path("d.flag").exists(); os.path.getsize("sized.txt")`,
  optional: `try: import speedups
    except ImportError: import colorsys`,
  database: 'sqlite3.connect("file:shop.db?mode=ro", uri=True)',
  linked: `folder = request.getfixturevalue("tmp_path"); (folder / "in").symlink_to(os.path.abspath("linked"))
    (folder / "in" / "a.txt").read_text()`,
  metadata: "import importlib.metadata; list(importlib.metadata.distributions())",
};
const MODULES = ["attribute", "by_name", "computed", "member", "patched", "pickled", "unread"];
const EMPTY =
  `README.md seed.txt cached.csv kept.csv sized.txt shop.db assets/__init__.py assets/logo.txt tools/located.py
  tools/script.py plugins/a.py globbed/a paths/a walked/deep/a linked/a.txt`.split(/\s+/);
const FILES = {
  ...Object.fromEntries(EMPTY.map((file) => [file, ""])),
  ...Object.fromEntries(MODULES.map((name) => [`shop/${name}.py`, "N = 1"])),
  ...Object.fromEntries(
    Object.entries(TESTS).map(([name, body]) => [`tests/test_${name}.py`, `${HEAD}\ndef test(request):\n    ${body}`]),
  ),
  "conftest.py": 'import pytest\n@pytest.fixture(scope="session")\ndef seed(): return open("seed.txt").read()',
  "shop/__init__.py": `def __getattr__(name):
    if name != "Lazy": raise AttributeError(name)
    from .lazy import Lazy
    globals()[name] = Lazy
    return Lazy`,
  "shop/lazy.py": "class Lazy: pass",
  "shop/cached.py": 'import functools\n@functools.lru_cache\ndef rates(): return open("cached.csv").read()',
  "shop/kept.py": `R = None
def rates():
    global R
    if R is None: R = open("kept.csv").read()`,
  "registry.py": "import types\nTABLE = {}\nOPTIONS = types.SimpleNamespace(level=1)\ndef add(name): TABLE[name] = 1",
  "adds.py": 'from registry import add\nadd("a")',
  "sets.py": "import registry\nregistry.OPTIONS.level = 2",
  "variable.py": 'import os\nos.environ["MODE"] = "test"',
  "base.py": "class Base: pass\ndef find(): return Base.__subclasses__()",
  "subclass.py": "import base\nclass One(base.Base): pass",
};
const ALL = Object.keys(TESTS).sort();
const OF_SHOP = "a_first attribute by_name cached kept member monkeypatched patched pickled";

/** The test files that a change to each path reaches. A path that is not among the files is new. */
const REACHED = {
  "README.md": "",
  "NOTES.md": "",
  "unrelated.py": "",
  "shop/unrelated.py": "",
  "shop/unread.py": "",
  "shop/computed.py": "a_first",
  "shop/attribute.py": "a_first attribute",
  "shop/by_name.py": "a_first by_name",
  "shop/member.py": "a_first member",
  "shop/patched.py": "a_first monkeypatched patched",
  "shop/pickled.py": "a_first pickled",
  "shop/lazy.py": OF_SHOP,
  "shop/member/__init__.py": "a_first member",
  "cached.csv": "a_first cached",
  "kept.csv": "a_first kept",
  "adds.py": "fills registry",
  "sets.py": "fills registry",
  "subclass.py": "fills subclasses",
  "tools/located.py": "location",
  "tools/script.py": "location",
  "assets/logo.txt": "resource",
  ...Object.fromEntries(["plugins/b.py", "globbed/b", "paths/b", "walked/deep/b"].map((path) => [path, "listing"])),
  ...Object.fromEntries(["a.flag", "b.flag", "c.flag", "d.flag", "sized.txt"].map((path) => [path, "seeking"])),
  "speedups.py": "optional",
  "shop.db": "database",
  "linked/a.txt": "linked",
  ...Object.fromEntries(
    ["seed.txt", "variable.py", "colorsys.py", "tests/colorsys.py", "json.py", "tests/__init__.py", "pytest.ini"].map(
      (path) => [path, ALL.join(" ")],
    ),
  ),
};

function listReached(record, path, kind) {
  const reached = new ChangeReach(record, [{ path: join(record.root, path), kind }]).findTestFiles();
  return [...reached]
    .map((file) => basename(file, ".py").replace("test_", ""))
    .sort()
    .join(" ");
}

test("a change reaches the files that depend on it, whichever loaded it first, and no others", (context) => {
  requireProgram(context, ["python3", "-c", "import pytest"]);
  const { code, output, record } = workspace(FILES).run([...PYTEST, "-p", "no:randomly"]);
  expect(code, output).toBe(0);
  const found = Object.keys(REACHED).map((path) => [
    path,
    listReached(record, path, path in FILES ? "edited" : "added"),
  ]);
  expect(Object.fromEntries(found)).toEqual(REACHED);
});

test("a file that starts a process, or uses what one answered, is always reached", (context) => {
  requireProgram(context, ["python3", "-c", "import pytest"]);
  const { code, output, record } = workspace({
    "tool.py": 'import subprocess\ndef run(): return subprocess.run(["true"])',
    "version.py": "import functools, tool\n@functools.lru_cache\ndef find(): return tool.run()",
    "test_first.py": "import version\ndef test(): version.find()",
    "test_second.py": "import version\ndef test(): version.find()",
    "test_imports.py": "import tool\ndef test(): pass",
    "test_fork.py": "import os\ndef test(): os.waitpid(os.fork() or os._exit(0), 0)",
    "test_spawn.py": `import multiprocessing
def test(): child = multiprocessing.get_context("spawn").Process(); child.start(); child.join()`,
    "docs/guide.txt": "",
  }).run([...PYTEST, "--doctest-glob=*.rst"]);
  expect(code, output).toBe(0);
  expect(listReached(record, "docs/guide.txt", "edited")).toBe("first fork second spawn");
  expect(listReached(record, "docs/new.rst", "added")).toBe("first fork imports second spawn");
});

test("compiled code is kept between runs, and never stands in for an edit of the same size and time", (context) => {
  requireProgram(context, ["python3", "-c", "import pytest"]);
  const { base, root, run } = workspace({ "m.py": "N = 1", "test_a.py": "import m\ndef test(): assert m.N == 1" });
  const bytecodeFolder = join(base, "kept");
  const listEntries = () => readdirSync(bytecodeFolder).map((name) => statSync(join(bytecodeFolder, name)).ino);
  utimesSync(join(root, "m.py"), 1e9, 1e9);
  expect(run(PYTEST, { bytecodeFolder }).code).toBe(0);
  const before = listEntries();
  writeFileSync(join(root, "m.py"), "N = 2");
  utimesSync(join(root, "m.py"), 1e9, 1e9);
  const { output, record } = run(PYTEST, { bytecodeFolder });
  expect(output).toContain("assert 2 == 1");
  expect([before.length, listEntries().filter((entry) => before.includes(entry)).length]).toEqual([2, 1]);
  expect(listReached(record, "m.py", "edited")).toBe("a");
});
