"""Sees one module change another's data as it loads, as when it adds itself to a registry.

The changed module then counts as reading the other, since its importers see the result without importing that one.
"""

import gc
import sys
from types import CodeType, FunctionType, ModuleType

from plan_auditor_frames import get_file, get_namespace
from plan_auditor_log import EVERY_TEST

# Only the modules nearest by imports are compared, and only so much of each.
MAX_COMPARED, MAX_HOLDERS, MAX_ITEMS, MAX_DEPTH = 100, 500, 500, 7
COLLECTIONS = (dict, list, set, tuple, frozenset)
LEAVES = (str, bytes, int, float, bool, type(None), CodeType, property, staticmethod, classmethod)
# Their objects change with every use.
BUSY_PACKAGES = ("logging", "typing", "re", "_pytest", "pluggy", "_io", "_abc", "_frozen_importlib", "_thread")

# None of these runs the project's code.
_list_referents, _address, _getframe = gc.get_referents, object.__hash__, sys._getframe
_get_module_name = type.__dict__["__module__"].__get__


class Registries:
    def __init__(self, log, imported_by_file):
        self.log, self.imported_by_file = log, imported_by_file
        # The file and namespace of each module whose top level is running, outermost first.
        self.loading = []
        self.data_by_file = {}
        self.owned = set()

    def on_load(self, file):
        self.settle()
        modules = (module for module in reversed(list(sys.modules.values())) if get_file(module) == file)
        self.loading.append((file, get_namespace(next(modules, None))))

    def on_variable(self, name, _):
        """A variable that a module sets as it loads is seen by every test."""
        if name != b"PYTEST_CURRENT_TEST":
            self.settle()
            for file, _ in self.loading[-1:]:
                self.log.note("read", file, EVERY_TEST)

    def settle(self):
        """Credits all changes since the last call to the module that was loading."""
        if not self.loading:
            return
        running, frame = set(), _getframe(1)
        while frame:
            if frame.f_code.co_name == "<module>":
                running.add(frame.f_code.co_filename)
            frame = frame.f_back
        file = self.loading[-1][0]
        for other in self.list_nearest(file):
            if other in self.data_by_file and self.data_by_file[other].has_changed():
                self.log.note("read", file, other)
        while self.loading and self.loading[-1][0] not in running:
            file, namespace = self.loading.pop()
            self.data_by_file[file] = ModuleData(namespace, self.owned)

    def list_nearest(self, file):
        nearest, seen = [file], {file}
        for each in nearest:
            if len(nearest) < MAX_COMPARED:
                nearest += self.imported_by_file.get(each, seen) - seen
                seen.update(nearest)
        return nearest[1:]


class ModuleData:
    """The objects that a module holds, other than those in `owned`, which earlier modules do."""

    def __init__(self, namespace, owned):
        self.namespace, self.owned = namespace, owned
        self.small, self.large = [], []
        self.add_holders(self.list_values())
        self.digest = self.compute_digest()

    def list_values(self):
        """Python itself adds submodules and `__warningregistry__`."""
        return [value for name, value in self.namespace.items() if type(value) is not ModuleType and name[:2] != "__"]

    def add_holders(self, level):
        for _ in range(MAX_DEPTH):
            found = []
            for value in level:
                if type(value) in LEAVES or _address(value) in self.owned or not self.is_own(value):
                    continue
                if len(self.small) < MAX_HOLDERS:
                    self.owned.add(_address(value))
                    is_large = type(value) in COLLECTIONS and len(value) > MAX_ITEMS
                    (self.large if is_large else found).append(value)
                    if not is_large and type(value) is not tuple and not issubclass(type(value), (type, FunctionType)):
                        self.small.append(value)
            level = _list_referents(*found)

    def is_own(self, value):
        kind = type(value)
        if kind is dict:
            return "__builtins__" not in value and "__spec__" not in value
        if kind is FunctionType:
            return bool(value.__closure__ or value.__defaults__)
        if issubclass(kind, type):
            return _get_module_name(value) == self.namespace.get("__name__")
        return not issubclass(kind, ModuleType) and str(_get_module_name(kind)).partition(".")[0] not in BUSY_PACKAGES

    def compute_digest(self):
        return hash((*map(_address, self.list_values() + _list_referents(*self.small)), *map(len, self.large)))

    def has_changed(self):
        if self.digest == self.compute_digest():
            return False
        self.add_holders(self.list_values() + _list_referents(*self.small))
        self.digest = self.compute_digest()
        return True
