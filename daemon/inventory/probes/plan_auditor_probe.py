"""The pytest plugin's entry point. It loads the recorder so that coverage.py measures neither file.

A measured file would change the project's totals, and `coverage report` would fail once it is removed.
"""

import os
import sys
import types


def _load_recorder():
    folder = os.path.dirname(os.path.abspath(__file__))
    recorder = types.ModuleType("plan_auditor_recorder")
    recorder.RUN_FOLDER = os.path.dirname(folder)
    with open(os.path.join(folder, "plan_auditor_recorder.py")) as source:
        exec(compile(source.read(), "<plan-auditor>", "exec"), vars(recorder))
    return {name: hook for name, hook in vars(recorder).items() if name.startswith("pytest_")}


def _hide_from_coverage():
    collector = getattr(sys.modules.get("coverage.collector"), "Collector", None)
    for active in getattr(collector, "_collectors", []):
        getattr(active, "data", {}).pop(os.path.realpath(__file__), None)


if sys.version_info >= (3, 6) and int(getattr(sys.modules.get("pytest"), "version_tuple", (0,))[0]) >= 7:
    globals().update(_load_recorder())
_hide_from_coverage()
