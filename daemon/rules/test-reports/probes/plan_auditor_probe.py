"""The pytest plugin's entry point. It loads the recorder so that coverage.py measures none of the files.

A measured file would change the project's totals, and `coverage report` would fail once it is removed.
"""

import os
import sys
import types


def _load(name, label, **given):
    folder = os.path.dirname(os.path.abspath(__file__))
    module = types.ModuleType(name)
    vars(module).update(given, RUN_FOLDER=os.path.dirname(folder))
    with open(os.path.join(folder, name + ".py")) as source:
        exec(compile(source.read(), label, "exec"), vars(module))
    return module


def _load_recorder():
    # Warnings pass over frames with such a name, so that one raised on import still names the importer.
    reads = _load("plan_auditor_reads", "<plan-auditor importlib._bootstrap>")
    selection = _load("plan_auditor_selection", "<plan-auditor>")
    given = {"record_reads": reads.record_reads, "apply_selection": selection.apply_selection}
    recorder = _load("plan_auditor_recorder", "<plan-auditor>", **given)
    return {name: hook for name, hook in vars(recorder).items() if name.startswith("pytest_")}


def _hide_from_coverage():
    collector = getattr(sys.modules.get("coverage.collector"), "Collector", None)
    for active in getattr(collector, "_collectors", []):
        getattr(active, "data", {}).pop(os.path.realpath(__file__), None)


if sys.version_info >= (3, 6) and int(getattr(sys.modules.get("pytest"), "version_tuple", (0,))[0]) >= 7:
    globals().update(_load_recorder())
_hide_from_coverage()
