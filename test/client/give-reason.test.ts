import { expect, test } from "vitest";
import { explainUnsentReason } from "../../client/cli/give-reason";
import { UserError } from "../../shared/errors";

test.for([
  ["socket_unavailable", /^The hooks record a reason.*\nthe hint$/],
  ["bad_usage", /^the hint$/],
])("a reason that fails with %s says whether the hooks may have recorded it", ([code, hint]) => {
  expect(() => explainUnsentReason(new UserError(code, "it failed", "the hint"))).toThrow(
    expect.objectContaining({ code, hint: expect.stringMatching(hint) }),
  );
});
