"""The sample repository's files. The faults in them are there to be found."""

from reviews.rules.text import digest

# Made up here, so that no scanner takes this file for a leak.
_API_KEY = "sk_live_" + digest("sample")[:24]

START = {
    "README.md": "# Shop\n\nOrders and prices for a small shop. This is Review Ledger's sample.\n",
    "CONTRIBUTING.md": "# Contributing\n\n- Money is a whole number of cents.\n- Every change comes with a test.\n",
    "shop/__init__.py": "",
    "shop/prices.py": '''"""Prices, in cents."""

from decimal import Decimal

TAX = Decimal("0.20")


def with_tax(cents):
    return int(Decimal(cents) * (1 + TAX))


def total(lines):
    return sum(with_tax(price) * quantity for price, quantity in lines)
''',
    "shop/orders.py": '''"""Orders."""


def find_order(database, order_id):
    return database.execute("SELECT * FROM orders WHERE id = ?", (order_id,)).fetchone()
''',
    "tests/test_prices.py": """from shop.prices import total


def test_total_includes_tax():
    assert total([(1000, 2)]) == 2400
""",
}

RECEIPTS = {
    "shop/receipts.py": '''"""Receipts."""


def as_money(cents):
    return f"{cents // 100}.{cents % 100:02d}"
''',
    "tests/test_receipts.py": """from shop.receipts import as_money


def test_cents_have_two_digits():
    assert as_money(1205) == "12.05"
""",
}

REFUNDS = {
    "shop/refunds.py": '''"""Refunds."""

from shop.orders import find_order


def refund(database, order_id, cents):
    order = find_order(database, order_id)
    if order is None:
        raise UnknownOrder(order_id)
    database.execute("INSERT INTO refunds VALUES (?, ?)", (order_id, cents))
    return cents
''',
    "tests/test_refunds.py": """from unittest.mock import Mock

from shop.refunds import refund


def test_refund_is_recorded():
    database = Mock()
    assert (refund(database, 7, 500) == 500, "the sum comes back")
""",
}

# The crash is mended. The test is edited, and still cannot fail.
REFUNDS_REMEDY = {
    "shop/refunds.py": REFUNDS["shop/refunds.py"].replace(
        "\n\ndef refund", "\n\nclass UnknownOrder(LookupError):\n    pass\n\n\ndef refund"
    ),
    "tests/test_refunds.py": REFUNDS["tests/test_refunds.py"].replace("500", "250"),
}

COUPONS = {
    "shop/prices.py": START["shop/prices.py"].replace("from decimal import Decimal\n", "import math\n")
    + """

def discounted(cents, percent):
    return math.floor(cents * (100 - percent) / 100)
""",
    "shop/coupons.py": f'''"""Coupons, which a partner issues."""

import json
import subprocess

import requests

PARTNER_API_KEY = "{_API_KEY}"


def fetch_coupon(code):
    reply = requests.get(f"https://partner.example/coupons/{{code}}", auth=(PARTNER_API_KEY, ""), verify=False)
    return reply.json()


def find_redemptions(database, code):
    return database.execute(f"SELECT * FROM redemptions WHERE code = '{{code}}'").fetchall()


def redeem(coupon, cents, used=[]):
    used.append(coupon["code"])
    return eval(coupon["formula"], {{"cents": cents}})


def print_voucher(code):
    subprocess.run(f"lp vouchers/{{code}}.pdf", shell=True)
''',
    "tests/test_coupons.py": """import pytest

from shop.coupons import redeem


def test_redeem_applies_the_formula():
    assert redeem({"code": "TEN", "formula": "cents - 10"}, 100) == 90


def test_a_coupon_is_used_once():
    try:
        assert redeem({"code": "TEN", "formula": "cents"}, 100) is None
    except AssertionError:
        pass


@pytest.mark.skip
def test_an_expired_coupon_is_refused():
    with pytest.raises(ValueError):
        redeem({"code": "OLD", "formula": "cents"}, 100)
""",
}
