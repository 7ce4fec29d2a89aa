import { type Kind, type Part, toPath, WAYS } from "./model";

export const PYTEST: Kind = {
  name: "pytest",
  // Otherwise one file that does not load keeps all from running.
  command: "python3 -m pytest --continue-on-collection-errors",
  requires: ["python3", "-c", "import pytest"],
  ways: WAYS,
  install(project) {
    project.write({ "pytest.ini": "[pytest]\ntestpaths = tests\n", "app/__init__.py": "" });
    project.env.PYTEST_DISABLE_PLUGIN_AUTOLOAD = "1";
  },
  nameUnit,
  renderCode(part) {
    if (part.way === "test") return { [nameUnit(part)]: renderTest(part) };
    if (part.way !== "shadowed") return { [`app/${part.name}.py`]: renderModule(part) };
    // A package takes the place of a module.
    const module = { [`app/${part.name}.py`]: renderModule({ ...part, state: "sound" }) };
    return part.state === "broken" ? { ...module, [`app/${part.name}/__init__.py`]: renderModule(part) } : module;
  },
};

function nameUnit(test: Part): string {
  return `tests/test_${test.name}.py`;
}

function renderTest(test: Part): string {
  return `${renderCheck(test)}
def test_is_sound():
    assert check()
    if "PASSED_LOG" in os.environ:
        with open(os.environ["PASSED_LOG"], "a") as log:
            log.write("${test.name}\\n")
`;
}

function renderModule(part: Part): string {
  return `${renderCheck(part)}\n${part.isEager ? "AT_LOAD = check()\nis_sound = lambda: AT_LOAD" : "is_sound = check"}\n`;
}

function renderCheck({ needs, state, revision }: Part): string {
  const imports = needs.flatMap(({ way, name, isEager }) => {
    if (way !== "import" && way !== "shadowed") return [];
    return isEager ? `from app import ${name}\n` : `import app.${name} as ${name}\n`;
  });
  return `import importlib, os, pathlib, subprocess
${imports.join("")}
# Revision ${revision}
def check():
    return ${[state === "broken" ? "False" : "True", ...needs.map(renderUse)].join(" and ")}
`;
}

function renderUse(need: Part): string {
  const path = JSON.stringify(toPath(need));
  switch (need.way) {
    case "computed":
      return `importlib.import_module("app." + "${need.name}").is_sound()`;
    case "data":
    case "ignored":
      return `pathlib.Path(${path}).read_text().startswith("ok")`;
    case "optional":
      return need.isEager ? `not os.path.exists(${path})` : `not pathlib.Path(${path}).is_file()`;
    case "listing":
      return `"bad.txt" not in os.listdir(${path})`;
    case "child":
      return `subprocess.run(["sh", ${path}]).returncode == 0`;
    default:
      return `${need.name}.is_sound()`;
  }
}
