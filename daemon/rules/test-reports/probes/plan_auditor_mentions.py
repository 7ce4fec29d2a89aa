"""Finds the modules that a file can use without importing them, because another file has.

Nothing tells of `package.submodule` or `sys.modules["name"]` as they run, so the names in the file's code are taken.
"""

import re
import sys
from types import CodeType, FunctionType

from plan_auditor_frames import get_file, get_namespace, is_project_module, read_source

DOTTED_NAME = re.compile(r"[\w.]+(?=:|$)")
COMPUTED_MODULE = re.compile(
    r"""\bmodules(\.(items|values|copy)\(|(\[|\.get\()\s*(?!["'][\w.]+["']\s*[]),]|[\w.]*__(name|module)__\s*[]),]))"""
)
INSPECTED = re.compile(r"\b(?:getattr|vars|dir|getmembers)\(\s*(?:\w+\.)*(\w+)\b(?!\s*,\s*[\"']\w+[\"']\s*[,)])")
INSPECTING = {"getattr", "vars", "dir", "getmembers"}


def list_code(code):
    """A module's code, with that of all its functions and classes."""
    found = [code]
    for each in found:
        found += [constant for constant in each.co_consts if type(constant) is CodeType]
    return found


def collect_words(all_code):
    """The names in the code, and its texts that look like one."""
    names, texts = set(), set()
    for code in all_code:
        names.update(code.co_names)
        for constant in code.co_consts:
            if type(constant) is str:
                texts.add(constant)
            elif type(constant) in (tuple, frozenset):
                texts.update(each for each in constant if type(each) is str)
    return names, {match.group() for match in map(DOTTED_NAME.match, texts) if match}


def note_mentions(log, words_by_file, test_files):
    modules = {name: module for name, module in list(sys.modules.items()) if is_project_module(get_file(module))}
    files = {name: get_file(module) for name, module in modules.items()}
    children = {}
    for name, file in files.items():
        parent, _, last = name.rpartition(".")
        children.setdefault(parent.rpartition(".")[2], {}).setdefault(last, []).append(file)
    for file, (names, texts) in list(words_by_file.items()):
        found = _list_named(file, names, texts, files, children)
        if "modules" in names and "sys" in names and COMPUTED_MODULE.search(read_source(file)):
            found += set(files.values()) - test_files
        if "__subclasses__" in names:
            found += [files[name] for name, module in modules.items() if _extends_another(name, module, files)]
        for other in found:
            log.note("read", other, file)
    # A lazy package keeps what it has fetched for an earlier file.
    for name, module in modules.items():
        for home in {value.__module__ for value in _list_definitions(module)} & files.keys():
            log.note("read", files[home], files[name])


def _list_named(file, names, texts, files, children):
    found, words = [], {part for name in names for part in name.split(".")}
    for text in texts:
        while text:
            found += [files[text]] if text in files else []
            text = text.rpartition(".")[0]
    packages, words = words & children.keys(), words | texts
    inspected = INSPECTED.findall(read_source(file)) if packages and names & INSPECTING else ()
    for package in packages:
        for last in children[package] if package in inspected else words & children[package].keys():
            found += children[package][last]
    return found


def _list_definitions(module):
    return [value for value in list(get_namespace(module).values()) if issubclass(type(value), (type, FunctionType))]


def _extends_another(name, module, files):
    classes = [value for value in _list_definitions(module) if isinstance(value, type) and value.__module__ == name]
    return any(base.__module__ != name and base.__module__ in files for each in classes for base in each.__mro__)
