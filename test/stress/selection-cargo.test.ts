// An agent changes a Cargo workspace at random. Each stop must find the same failing tests as the bare suite. A crate's
// manifest reaches every test, so here the crates stay, unlike the modules in selection.test.ts.
import { rmSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createProject } from "../support/fixtures";
import { hookedAgent } from "../support/hooked";
import { requireProgram } from "../support/programs";
import { seededRandom } from "./random.mjs";
import { SEED, scaled } from "./scale";

const ROUNDS = Number(process.env.STRESS_ROUNDS ?? scaled({ short: 3, full: 25 }));
const COMMAND = "cargo test --workspace --no-fail-fast --tests";
const toSource = (text: string) => `pub const TEXT: &str = "${text}";`;

/** Each way for a crate to depend on a file: the file, and the code that checks it. */
const WAYS = {
  module: { file: "module/src/value.rs", code: 'mod value; fn check() -> bool { value::TEXT.starts_with("ok") }' },
  pathed: {
    file: "shared/value.rs",
    code: '#[path = "../../shared/value.rs"] mod value; fn check() -> bool { value::TEXT.starts_with("ok") }',
  },
  included: {
    file: "shared/included.txt",
    code: 'fn check() -> bool { include_str!("../../shared/included.txt").starts_with("ok") }',
  },
  opened: {
    file: "opened/data.txt",
    code: `fn check() -> bool {
      std::fs::read(format!("{}/{}{}", env!("CARGO_MANIFEST_DIR"), "dat", "a.txt")).is_ok_and(|text| text[0] == b'o')
    }`,
  },
};
const CRATES = Object.keys(WAYS);

test("under cargo test, a selection finds what the whole suite does", { timeout: ROUNDS * 90_000 }, async (context) => {
  requireProgram(context, ["cargo", "--version"]);
  const { below } = seededRandom(`${SEED} cargo`);
  const render = (crate: string, text: string) => ({
    [WAYS[crate].file]: WAYS[crate].file.endsWith(".rs") ? toSource(text) : text,
  });
  const files = { ".gitignore": "target/\n", "Cargo.toml": `[workspace]\nmembers = ${JSON.stringify(CRATES)}\n` };
  const user = 1 + below(CRATES.length - 1);
  for (const [index, crate] of CRATES.entries()) {
    const need = index === user ? CRATES[below(index)] : undefined;
    Object.assign(files, render(crate, "ok"), {
      [`${crate}/Cargo.toml`]: `[package]\nname = "${crate}"\nedition = "2021"\n[lib]\ntest = false
        [dependencies]\n${need ? `${need} = { path = "../${need}" }` : ""}`,
      [`${crate}/src/lib.rs`]: `${WAYS[crate].code}\npub fn is_sound() -> bool { check() && ${need ? `${need}::is_sound()` : true} }`,
      [`${crate}/tests/of_${crate}.rs`]: `#[test] fn ${crate}_is_sound() { assert!(${crate}::is_sound()) }`,
    });
  }
  const project = await createProject(files, { daemon: true });
  project.env.RUSTUP_HOME = process.env.RUSTUP_HOME ?? join(homedir(), ".rustup");
  const runBare = async () => {
    const { stdout } = await project.cli([COMMAND], { program: ["sh", "-c"] });
    return [...stdout.matchAll(/^test (\w+)_is_sound ... FAILED/gm)].map(([, crate]) => `tests/of_${crate}.rs`).sort();
  };
  await project.cli(["cargo generate-lockfile --offline"], { program: ["sh", "-c"] });
  project.commitAll();
  await project.ok(["init", "--command", COMMAND, "--seal"]);
  const [agent, client] = [hookedAgent(project, "a"), project.client()];
  await agent.prompt("Go on.");

  const story = [`STRESS_SEED=${SEED}`];
  const start = below(CRATES.length);
  let [broken, selections] = [CRATES[0], 0];
  for (let round = 0; round < ROUNDS; round++) {
    await agent.use("Bash", { command: "./change" }, () => {
      if (round > 0 && below(4) > 0) project.write(render(broken, `ok ${round}`));
      broken = CRATES[round < CRATES.length ? (start + round) % CRATES.length : below(CRATES.length)];
      project.write(render(broken, `no ${round}`));
      if (broken === "opened" && below(2) === 0) rmSync(project.path(WAYS.opened.file));
    });
    await agent.stop();
    // While the agent is at work, no full audit follows in the background.
    await agent.prompt("Go on.");
    const records = await client.call("evidence.log", { type: "audit", limit: 2 });
    const failing = [...new Set((records.at(-1).data.blamed ?? []).map(({ file }) => file))].sort();
    const leftOut = records.findLast(({ type }) => type !== "audit.frozen").data.selected?.left_out ?? 0;
    story.push(`${round}: break ${broken}; ${failing.length} failed, ${leftOut} left out`);
    expect(failing, story.join("\n")).toEqual(await runBare());
    expect(failing, story.join("\n")).toContain(`tests/of_${broken}.rs`);
    if (leftOut > 0) selections++;
  }
  expect(selections, story.join("\n")).toBeGreaterThan(0);
  if (process.env.STRESS_ROUNDS) console.log(story.join("\n"));
});
