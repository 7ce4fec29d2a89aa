import { execFileSync } from "node:child_process";
import { isCode, type Kind, type Part, toPath } from "./model";

const MODULE = "example.test/m";

export const GO: Kind = {
  name: "go test",
  // A cached result would leave no line in the log.
  command: "go test -count=1 -vet=off ./...",
  requires: ["go", "version"],
  ways: ["import", "shadowed", "data", "ignored", "optional", "listing", "child"],
  install(project) {
    project.write({ "go.mod": `module ${MODULE}\n\ngo 1.20\n` });
    project.env.GOCACHE = execFileSync("go", ["env", "GOCACHE"], { encoding: "utf8" }).trim();
  },
  nameUnit: (test) => `${MODULE}/tests/${test.name}`,
  renderCode(part) {
    if (part.way === "test") return { [`tests/${part.name}/it_test.go`]: renderTest(part) };
    if (part.way !== "shadowed") return { [`app/${part.name}/it.go`]: renderPackage(part) };
    // A new file in the package's folder changes what it does.
    const files = { [`app/${part.name}/it.go`]: renderPackage({ ...part, state: "sound" }) };
    const added = "package p\nfunc init() { IsSound = func() bool { return false } }\n";
    return part.state === "broken" ? { ...files, [`app/${part.name}/new.go`]: added } : files;
  },
};

function renderTest(test: Part): string {
  return `${renderCheck(test, '"testing"')}
func TestIsSound(t *testing.T) {
  if !check() { t.Fatal() }
  if path := os.Getenv("PASSED_LOG"); path != "" {
    log, _ := os.OpenFile(path, os.O_APPEND|os.O_WRONLY, 0)
    log.WriteString("${test.name}\\n")
  }
}
`;
}

function renderPackage(part: Part): string {
  const value = part.isEager ? "func() bool { return atLoad }\nvar atLoad = check()" : "check";
  return `${renderCheck(part)}\nvar IsSound = ${value}\n`;
}

function renderCheck({ way, needs, state, revision }: Part, ...more: string[]): string {
  const imports = needs.flatMap((need) => {
    if (need.way === "child") return '"os/exec"';
    return isCode(need) ? `${need.name} "${MODULE}/app/${need.name}"` : [];
  });
  const uses = needs.map((need) => renderUse(need, way === "test"));
  return `package p
import (${[...new Set(['"os"', ...imports, ...more])].join("; ")})
// Revision ${revision}
func isOk(text []byte, _ error) bool { return len(text) > 0 && text[0] == 'o' }
func isAbsent(_ os.FileInfo, err error) bool { return err != nil }
func lacksBad(names []os.DirEntry, err error) bool { return err == nil && names[0].Name()[0] != 'b' }
func check() bool { return ${[state !== "broken", ...uses].join(" && ")} }
`;
}

function renderUse(need: Part, isInTest: boolean): string {
  if (isCode(need)) return `${need.name}.IsSound()`;
  if (need.way === "child") return `exec.Command("sh", "-c", "cd ../.. && sh ${toPath(need)}").Run() == nil`;
  const path = `../../${toPath(need)}`;
  // No string names what a test opens, so only Go's log can tell. A package may open its files before that log begins.
  const name = isInTest ? `string([]byte{${[...Buffer.from(path)]}})` : JSON.stringify(path);
  if (need.way === "optional") return `isAbsent(os.Stat(${name}))`;
  return need.way === "listing" ? `lacksBad(os.ReadDir(${name}))` : `isOk(os.ReadFile(${name}))`;
}
