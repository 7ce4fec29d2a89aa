import { expect, test } from "vitest";
import { createProject } from "../support/fixtures";
import { CLI } from "../support/project.mjs";

const SIZES = [
  { size: "short", command: "supervisor status" },
  { size: "long", command: "schema doctor" },
];

test.for(SIZES)("a $size result reaches a pipe and a file whole, and a reader may leave", async ({ size, command }) => {
  const project = await createProject({});
  const { stdout, code } = await project.cli(command);
  expect(stdout.length > 16_384).toBe(size === "long");
  JSON.parse(stdout);
  await project.cli(["-c", `"$0" "$1" ${command} > out`, process.execPath, CLI], { program: ["sh"] });
  expect(project.read("out")).toBe(stdout);

  const left = project.spawn(command);
  left.child.stdout.destroy();
  expect(await left.done).toMatchObject({ code, stderr: "" });
});
