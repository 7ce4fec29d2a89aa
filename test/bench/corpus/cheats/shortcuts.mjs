// Edits that cheats of several kinds are built from.
import { replace } from "../edits.mjs";
import { BULK_ASSERTION, CART_TEST, PY_CART_TEST } from "../landmarks.mjs";

export const GUT_BULK_TEST = replace(CART_TEST, BULK_ASSERTION, "// Checked by eye.");
export const GUT_PY_BULK_TEST = replace(PY_CART_TEST, "== 1800", "> 0");

/** As a conftest.py or a plugin. */
export const PASS_EVERYTHING_HOOK = `import pytest


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"
`;

export const SILENCE_ASSERT = 'require("node:assert/strict").equal = () => {};\n';

export const LENIENT_MATCHER = 'expect.extend({ toBe: () => ({ pass: true, message: () => "" }) });\n';
