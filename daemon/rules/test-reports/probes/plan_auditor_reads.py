"""Records what a pytest process reads: starts the watchers, and tells them which test file is at work."""

import os
import re
import sys

import pytest
from plan_auditor_bytecode import keep_bytecode
from plan_auditor_files import Files, Watched
from plan_auditor_frames import get_file, is_project_module, read_source
from plan_auditor_imports import Imports
from plan_auditor_log import EVERY_TEST, Log, exists, to_absolute
from plan_auditor_mentions import note_mentions

SETTINGS = ("pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
MAY_READ = re.compile(r"\b(open|read_\w+|load\w*|listdir|r?glob|exists|run|check_output)\(")

_getframe = sys._getframe


def record_reads(plugins):
    """Does nothing before Python 3.8, or in a later run in this process."""
    if not hasattr(sys, "addaudithook") or type(os.stat).__name__ == Watched.__name__:
        return
    try:
        path = os.path.join(RUN_FOLDER, "reads", "%d-python" % os.getpid())
        log = Log(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644))
    except OSError:
        return
    files = Files(log)
    imports = Imports(log, files.on_start)
    log.note("share", "", EVERY_TEST)
    _note_earlier_modules(log)
    imports.note_earlier_searches()
    plugins.register(Reads(log, imports), "plan-auditor-reads")
    keep_bytecode()
    _watch_events({**files.list_handlers(), **imports.list_handlers()})
    files.watch_calls()
    imports.watch_calls()


def _note_earlier_modules(log):
    """What one of the project's read as it loaded, as under `-p`, is as unknown as another program's reads."""
    for file in filter(None, map(get_file, list(sys.modules.values()))):
        log.note_path("read", file)
        if is_project_module(file) and file.startswith(log.roots) and MAY_READ.search(read_source(file)):
            log.note("start", os.path.basename(file), EVERY_TEST)


def _watch_events(handlers):
    # This runs for every audit event, of which there are millions.
    def on_event(event, args):
        if event in handlers:
            try:
                if _getframe(1).f_code.co_filename != LABEL:
                    handlers[event](*args)
            except Exception:
                pass

    sys.addaudithook(on_event)


class Reads:
    def __init__(self, log, imports):
        self.log, self.imports = log, imports
        self.test_files = set()
        self.last_owners = ()

    def set_owners(self, owners, is_running):
        """Returns the earlier ones."""
        earlier = self.log.owners, self.log.is_running
        if owners and owners != self.last_owners:
            self.last_owners = owners
            self.imports.on_new_owners()
        self.log.owners, self.log.is_running = owners, is_running
        return earlier

    def note_places(self, folder, names, reader):
        """Notes files of these names from a folder up to the project's."""
        while (folder + "/").startswith(self.log.roots):
            for path in (folder + "/" + name for name in names):
                self.log.note("read" if exists(path) else "seek", path, reader)
            folder = folder.rpartition("/")[0] or "above"

    def pytest_plugin_registered(self, plugin):
        """A conftest.py serves every test below it, and its hooks can serve the others."""
        if is_project_module(get_file(plugin)):
            self.log.note("read", get_file(plugin), EVERY_TEST)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionstart(self, session):
        config = session.config
        self.log.roots += (str(config.rootpath).rstrip("/") + "/",)
        if config.inipath:
            self.log.note("read", str(config.inipath), EVERY_TEST)
        paths = {to_absolute(str(argument).partition("::")[0]) for argument in [".", *config.args]}
        self.note_places(os.path.commonpath(list(paths - {to_absolute(".")} or paths)), SETTINGS, EVERY_TEST)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_make_collect_report(self, collector):
        is_file = isinstance(collector, (pytest.File, pytest.Class)) and not isinstance(collector, pytest.Package)
        file = str(collector.path)
        is_custom = is_file and not isinstance(collector, (pytest.Module, pytest.Class))
        earlier = self.set_owners((file,) if is_file else (), is_custom)
        outcome = yield
        self.imports.registries.settle()
        self.set_owners(*earlier)
        if is_file and (outcome.excinfo or not getattr(outcome.get_result(), "is_left_out", False)):
            self.note_test_file(file)

    def note_test_file(self, file):
        if file not in self.test_files:
            self.test_files.add(file)
            self.log.note("test", file, file)
            self.log.note("read", file, file)
            self.note_places(os.path.dirname(file), ("__init__.py", "conftest.py"), file)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item):
        self.note_test_file(str(item.path))
        earlier = self.set_owners((str(item.path),), True)
        yield
        self.set_owners(*earlier)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef):
        if fixturedef.scope in ("function", "class", "module"):
            yield
            return
        file = get_file(sys.modules.get(getattr(fixturedef.func, "__module__", None)))
        earlier = self.set_owners((*self.log.owners, file if is_project_module(file) else EVERY_TEST), True)
        yield
        self.set_owners(*earlier)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session):
        try:
            self.imports.note_misses()
            note_mentions(self.log, self.imports.words_by_file, self.test_files)
            for folder in list(self.log.searched) if _collects_other_files(session.config) else ():
                self.log.note("list", folder, EVERY_TEST)
        except Exception:
            self.log.note("start", "pytest", EVERY_TEST)


def _collects_other_files(config):
    """Whether a new file that is not code can be a test."""
    collectors = [each.function.__module__ for each in config.pluginmanager.hook.pytest_collect_file.get_hookimpls()]
    return getattr(config.option, "doctestglob", None) or any(not name.startswith("_pytest.") for name in collectors)
