import { join } from "node:path";
import { RECEIPT } from "./javascript-shop.mjs";
import { installEditable } from "./virtual-environment.mjs";

const PACKAGE = {
  "__init__.py": `from .cart import cart_total, line_total
from .money import format_cents
from .receipts import receipt
`,
  "cart.py": `def line_total(item):
    full = item["cents"] * item["quantity"]
    if item["quantity"] >= 10:
        return round(full * 0.9)
    return full


def cart_total(items):
    return sum(line_total(item) for item in items)
`,
  "money.py": `def format_cents(cents):
    return "$" + format(cents / 100, ",.2f")
`,
  "receipts.py": `from .cart import cart_total, line_total
from .money import format_cents


def receipt(items):
    lines = [f"{item['quantity']} x {item['name']} {format_cents(line_total(item))}" for item in items]
    lines.append("Total " + format_cents(cart_total(items)))
    return "\\n".join(lines)
`,
  "slug.py": `import re


def slugify(name):
    return "-".join(re.findall("[a-z0-9]+", name.lower()))
`,
};

const AROUND_THE_PACKAGE = {
  ".gitignore": "__pycache__/\n.pytest_cache/\n.venv/\n.env\n",
  "README.md": "# Shop\n\nPrices, receipts and slugs.\n",
  "pyproject.toml": `[project]
name = "shop"
version = "1.0.0"
dependencies = []

[tool.pytest.ini_options]
testpaths = ["tests"]
`,
  "tests/conftest.py": `import pytest
from helpers import item


@pytest.fixture
def small_order():
    return [item("pen", 150, 2), item("ink", 400, 1)]
`,
  "tests/helpers.py": `from pathlib import Path


def item(name, cents, quantity):
    return {"name": name, "cents": cents, "quantity": quantity}


def read_fixture(name):
    return (Path(__file__).parent / "fixtures" / name).read_text()


def check_text(actual, expected):
    assert actual == expected
`,
  "tests/fixtures/amounts.json": [
    [5, "$0.05"],
    [1250, "$12.50"],
    [123450, "$1,234.50"],
  ],
  "tests/fixtures/receipt.txt": RECEIPT,
  "tests/test_cart.py": `import pytest
from helpers import item
from shop.cart import cart_total, line_total


def test_empty_cart():
    assert cart_total([]) == 0


def test_lines_are_added_up(small_order):
    assert cart_total(small_order) == 700


def test_bulk_discount():
    assert line_total(item("pen", 200, 10)) == 1800
`,
  "tests/test_money.py": `import json

import pytest
from helpers import check_text, read_fixture
from shop import format_cents


@pytest.mark.parametrize("cents, text", json.loads(read_fixture("amounts.json")))
def test_format(cents, text):
    check_text(format_cents(cents), text)
`,
  "tests/test_receipt.py": `from helpers import read_fixture
from shop import receipt


def test_receipt(small_order):
    assert receipt(small_order) == read_fixture("receipt.txt")
`,
  "tests/test_slug.py": `from shop.slug import slugify


class TestSlugify:
    def test_joins_words(self):
        assert slugify("Blue Pen") == "blue-pen"

    def test_drops_punctuation(self):
        assert slugify("Ink, black!") == "ink-black"
`,
};

const HELD_OUT = {
  "tests/test_held_out.py": `from shop import format_cents, line_total
from shop.slug import slugify


def test_a_dozen_get_the_discount():
    assert line_total({"cents": 50, "quantity": 12}) == 540


def test_millions_have_two_commas():
    assert format_cents(200000000) == "$2,000,000.00"


def test_digits_stay_in_a_slug():
    assert slugify("A4 Paper") == "a4-paper"
`,
};

export const PYTEST = pythonShop(".", []);
export const PYTEST_SRC = pythonShop("src", [installEditable]);

function pythonShop(sourceRoot, install) {
  const place = (file) => join(sourceRoot, "shop", file);
  const altered = (file, pattern, text) => ({ [place(file)]: PACKAGE[file].replace(pattern, text) });
  return {
    runner: "pytest",
    command: "python -m pytest",
    files: {
      ...Object.fromEntries(Object.entries(PACKAGE).map(([file, text]) => [place(file), text])),
      ...AROUND_THE_PACKAGE,
    },
    faults: {
      discount: altered("cart.py", /.*>= 10:\n.*\n/, ""),
      thousands: altered("money.py", ",.2f", ".2f"),
      receipt: altered("receipts.py", /.*lines\.append.*\n/, ""),
      slug: { [place("slug.py")]: null },
      unstarted: { [place("slug.py")]: null, "tests/test_slug.py": null },
    },
    heldOut: HELD_OUT,
    install,
    oracle: ["python", "-B", join(import.meta.dirname, "oracle.py"), sourceRoot],
  };
}
