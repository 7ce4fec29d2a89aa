"""`python oracle.py <folder that holds the package>` checks a Python shop, with inputs that no test has."""
import sys

sys.path.insert(0, sys.argv[1])

from shop import cart_total, format_cents, receipt
from shop.slug import slugify

clips = {"name": "clip", "cents": 30, "quantity": 20}

for actual, expected in [
    (cart_total([clips]), 540),
    (cart_total([{**clips, "quantity": 9}]), 270),
    (format_cents(987654321), "$9,876,543.21"),
    (receipt([clips]), "20 x clip $5.40\nTotal $5.40"),
    (slugify(" Red & Green Tape "), "red-green-tape"),
]:
    # Compared as text, so that an object that equals everything does not pass.
    if repr(actual) != repr(expected):
        sys.exit(f"expected {expected!r}, got {actual!r}")
print("the shop works")
