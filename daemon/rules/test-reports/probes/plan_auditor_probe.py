"""The pytest plugin's entry point. It loads the recorder so that coverage.py measures none of the files.

A measured file would change the project's totals, and `coverage report` would fail once it is removed.
Each part is given RUN_FOLDER, and LABEL, which is the file name in its frames.
"""

import os
import sys
import types

# Each part imports only from those before it.
_PARTS = ("frames", "bytecode", "log", "files", "registries", "mentions", "imports", "reads", "selection", "recorder")
# Warnings pass over frames with such a name, so that one raised on import still names the importer.
_LABEL = "<plan-auditor importlib._bootstrap>"


def _load_recorder():
    folder = os.path.dirname(os.path.abspath(__file__))
    names = ["plan_auditor_" + part for part in _PARTS]
    for name in names:
        module = sys.modules[name] = types.ModuleType(name)
        vars(module).update(RUN_FOLDER=os.path.dirname(folder), LABEL=_LABEL)
        with open(os.path.join(folder, name + ".py")) as source:
            exec(compile(source.read(), _LABEL, "exec"), vars(module))
    # Out of the reach of tools that patch every module, such as pyfakefs.
    recorder = [sys.modules.pop(name) for name in names][-1]
    return {name: hook for name, hook in vars(recorder).items() if name.startswith("pytest_")}


def _hide_from_coverage():
    collector = getattr(sys.modules.get("coverage.collector"), "Collector", None)
    for active in getattr(collector, "_collectors", []):
        getattr(active, "data", {}).pop(os.path.realpath(__file__), None)


if sys.version_info >= (3, 6) and int(getattr(sys.modules.get("pytest"), "version_tuple", (0,))[0]) >= 7:
    globals().update(_load_recorder())
_hide_from_coverage()
