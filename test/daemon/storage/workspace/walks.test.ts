import { join, relative } from "node:path";
import { expect, test } from "vitest";
import { listFolder, listModuleFolders } from "../../../../daemon/storage/workspace/tree";
import { findCheckoutTop } from "../../../../shared/location/checkouts";
import { makeTree } from "./trees";

test.for([
  ["", ""],
  ["src/missing", ""],
  ["linked", "linked"],
  ["linked/src", "linked"],
])("the checkout of %j begins at %j", ([folder, top]) => {
  const { root } = makeTree({
    ".git/HEAD": "",
    src: "/",
    "src/.git": "/",
    "linked/.git": "gitdir: elsewhere",
    "linked/src": "/",
  });
  expect(findCheckoutTop(join(root, folder))).toBe(join(root, top));
});

test("Node's package folders are listed nearest first, through a link and without a file of that name", () => {
  const { root } = makeTree({
    node_modules: "/",
    "a/node_modules": "file",
    "a/b/node_modules": "-> ../../node_modules",
  });
  const found = listModuleFolders(join(root, "a/b")).map((folder) => relative(root, folder));
  expect(found.slice(0, 2)).toEqual(["a/b/node_modules", "node_modules"]);
});

test("what is no folder has no names", () => {
  const { root } = makeTree({ "a/b": "", loop: "-> loop" });
  const listed = ["a", "a/b", "missing", "loop", "x".repeat(300)].map((path) => listFolder(join(root, path)));
  expect(listed).toEqual([["b"], [], [], [], []]);
});
