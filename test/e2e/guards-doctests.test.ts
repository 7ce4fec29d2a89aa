import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { audited } from "../support/adder";
import { createProject, PLAN, planOf } from "../support/fixtures";
import { requireProgram } from "../support/programs";

const LANGUAGES = {
  Rust: {
    program: ["cargo", "--version"],
    check: { type: "run", cmd: "cargo test --offline" },
    files: { "Cargo.toml": '[package]\nname = "m"\nversion = "0.1.0"\nedition = "2021"\n' },
    path: "src/lib.rs",
    item: (name, value, shown) =>
      `${shown ? `/// \`\`\`\n/// assert_eq!(m::${name}(), ${shown});\n/// \`\`\`\n` : ""}pub fn ${name}() -> i32 { ${value} }\n`,
  },
  Python: {
    program: ["python3", "-m", "pytest", "--version"],
    check: { type: "run", cmd: "python3 -m pytest --doctest-modules" },
    files: {},
    path: "m.py",
    item: (name, value, shown) =>
      `def ${name}():\n${shown ? `    """\n    >>> ${name}()\n    ${shown}\n    """\n` : ""}    return ${value}\n`,
  },
};

for (const [language, { program, check, files, path, item }] of Object.entries(LANGUAGES))
  test(`a doctest in ${language} binds for as long as its function exists`, { timeout: 300_000 }, async (context) => {
    requireProgram(context, program);
    const [one, two] = [item("one", 1, 1), item("two", 2, 2)];
    const project = await createProject({
      ...files,
      ".gitignore": "target\nCargo.lock\n__pycache__\n.pytest_cache",
      [path]: one,
      [PLAN]: planOf(check),
    });
    project.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), ".rustup");
    expect((await project.ok("plan verify --format plain")).stdout).toMatch(new RegExp(`Guarded: .*${path}`));
    const auditOf = (source) => {
      project.write({ [path]: source });
      return audited(project);
    };

    expect(await auditOf(item("one", 10, 10))).toBe("UNKNOWN 3 guards_changed");
    expect(await auditOf(one + two)).toBe("PASS 0 named_tests");
    expect(await auditOf(one + item("two", 20))).toBe("UNKNOWN 3 guards_changed");
    expect((await project.cli("audit")).stdout).toMatch(/pass only with these changes.*Each PASS also seals/s);
    expect(await auditOf(one + item("two", 2))).toBe("PASS 0 named_tests replayed");
    expect(await auditOf(two)).toBe("PASS 0 named_tests");
  });
