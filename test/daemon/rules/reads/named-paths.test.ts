import { expect, test } from "vitest";
import { listNamedPaths } from "../../../../daemon/rules/reads/compiled/named-paths";
import { toUnit } from "../../../../daemon/rules/test-reports/report";

test.for([
  ['os.ReadFile("../a b.json")', ["../a b.json"]],
  ["os.ReadFile(`conf/a.yml`)", ["conf/a.yml"]],
  ['filepath.Join(dir(), "..",\n\t"data", "a.txt")', ["../data/a.txt"]],
  ['filepath.Join("..", name)', [".."]],
  ['fmt.Sprintf("cases/%03d.txt", n)', ["cases/*.txt"]],
  ['"case_" + name + ".json"', ["case_", ".json", "*.json"]],
  ['os.ReadDir(".")', ["."]],
  ['os.Chdir("..")', [".."]],
  ['const top = "../.."', ["../.."]],
  ['strings.Contains(path, "..") || strings.Join(parts, ".") == "/"', []],
  ['fmt.Printf("%s/%d", a, b)', []],
  ['fmt.Sprintf("%s/cases/%s.json", dir, name)', ["cases/*.json"]],
  ['regexp.MustCompile("[a-z]+.*"); print("*", "%s%s")', []],
  ['filepath.Glob("*/in")', ["*/in"]],
  ['import (\n\t"log"\n)\nimport "os"', []],
  ['concat!(env!("X"), "/../data")', ["X", "../data"]],
  ['dir.join("..").join("other")', ["../other"]],
  ['format!("../{name}/a.txt")', ["../*/a.txt"]],
  ['println!("cargo:rerun-if-changed=../proto")', ["../proto"]],
] as const)("the paths that %s names", ([source, paths]) => {
  expect(listNamedPaths(source)).toEqual(paths);
});

test.for([
  [{ file: "src/lib.rs", name: "sum::tests::adds", isInline: true }, "crate:sum"],
  [{ file: "tests/my-api.rs", name: "my_api::adds" }, "crate:my_api"],
  [{ file: "README.md", name: "sum doc: ", isInline: true }, "crate:sum"],
  [{ file: "tests/test_sum.py", name: "TestSum::test_adds" }, "tests/test_sum.py"],
  [{ file: "example.com/m/sum", name: "TestSum" }, "example.com/m/sum"],
] as const)("the unit of %o is %s", ([result, unit]) => {
  expect(toUnit(result)).toBe(unit);
});
