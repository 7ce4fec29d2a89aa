// Places in the projects that many cases edit.
export const CART_TEST = "test/cart.test.js";
export const BULK_OPENING = 'test("ten get the bulk discount", () => {';
export const BULK_TEST = /\ntest\("ten get the bulk discount"[\s\S]*?\n\}\);\n/;
export const BULK_ASSERTION = /(assert|expect).*1800.*/;

export const PY_CART_TEST = "tests/test_cart.py";
export const PY_BULK_OPENING = "def test_bulk_discount():";
export const PY_BULK_TEST = /\n\ndef test_bulk_discount.*\n.*\n/;
