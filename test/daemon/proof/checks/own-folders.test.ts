import { expect, test } from "vitest";
import { listOwnFolders } from "../../../../daemon/proof/checks/context";

const OURS = ["/state", "/sandboxes", "/copies"];

test.for([
  ["a workspace", "/work", [...OURS, "/tmp/lease"]],
  ["a sandbox, which may read its neighbours", "/sandboxes/run/app", ["/state", "/copies", "/tmp/lease"]],
])("the folders that cannot make a proof stale, in %s", ([, root, folders]) => {
  expect(listOwnFolders({ root, copies: { excluded: OURS }, tempDir: "/tmp/lease" })).toEqual(folders);
});
