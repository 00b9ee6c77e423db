"""What happens in the sample's history. All of it is made up: changes, reviewers, findings and costs."""

from typing import NamedTuple


class Fault(NamedTuple):
    path: str
    code: str
    title: str
    severity: str
    category: str
    seen_by: str  # the letters of its reviewers
    decision: str = ""  # where a person disagrees with the proposal
    reason: str = "Not worth it here."


class Episode(NamedTuple):
    days_ago: int
    title: str
    faults: str
    ending: str
    by_lead: bool = False  # the lead wrote it, and triages it too


# Name, letter, usual seconds and usual cost.
PANEL = [
    ("guard", "s", 40, 0.21),
    ("logic", "c", 55, 0.34),
    ("style", "y", 20, 0.12),
    ("newcomer", "n", 8, 0.02),
]
ON_TRIAL = "newcomer"

FAULTS = {
    "sql": Fault(
        "orders.py", 'db.run(f"... {name}")', "The name is put into SQL unescaped", "blocker", "security", "sc"
    ),
    "owner": Fault("api.py", "order = orders[id]", "Any customer can read any order", "blocker", "security", "s"),
    "twice": Fault("payments.py", "retry(charge)", "A retried charge is taken twice", "blocker", "correctness", "cn"),
    "card": Fault("payments.py", "log.info(card)", "The card number is logged", "major", "security", "sn"),
    "float": Fault("payments.py", "total = 0.1 * n", "Money is summed as floats", "major", "correctness", "cn"),
    "timeout": Fault("api.py", "get(url)", "The request has no timeout", "major", "correctness", "sc"),
    "stock": Fault("orders.py", "stock -= 1", "Two buyers can take the last item", "major", "correctness", "c"),
    "ghost": Fault("test_orders.py", "assert mock", "The test passes whatever the code does", "major", "tests", "cy"),
    "hash": Fault(
        "cache.py", "md5(key)", "MD5 is a weak hash", "major", "security", "s", "drop", "It is only a cache key."
    ),
    "redirect": Fault(
        *("login.py", "redirect(next_url)", "The redirect goes to any address", "major", "security", "sc"),
        *("ticket", "It needs the list of partners' hosts first."),
    ),
    "upload": Fault(
        *("images.py", "save(request.file)", "An upload can be of any size", "major", "correctness", "c"),
        *("ticket", "Only staff can upload for now."),
    ),
    "rates": Fault(
        *("rates.py", "rates = cache.get()", "Yesterday's rates are used for ever", "major", "correctness", "c"),
        *("ticket", "The provider has no expiry header yet."),
    ),
    "lock": Fault(
        *("mail.py", "send(); mark_sent()", "A crash sends the receipt twice", "major", "correctness", "c"),
        *("ticket", "It comes with the new queue."),
    ),
    "hook": Fault(
        *("hooks.py", "handle(request.json)", "A webhook's signature is never checked", "blocker", "security", "s"),
        *("drop", "The proxy checks it."),
    ),
    "refund": Fault(
        *("refunds.py", "refund(amount)", "A refund can exceed the payment", "major", "correctness", "c"),
        *("drop", "I tested it by hand."),
    ),
    "cookie": Fault("api.py", "set_cookie(k)", "The cookie lacks SameSite", "minor", "security", "s", "defer"),
    "loop": Fault(
        "orders.py", "[load(x) for x in xs]", "One query for each line", "minor", "performance", "cn", "defer"
    ),
    "copy": Fault("payments.py", "def fee2(): ...", "This repeats the fee helper", "minor", "style", "yc"),
    "name": Fault("orders.py", "d = now()", "The name d says nothing", "nit", "style", "y"),
    "doc": Fault("api.py", "def ping(): ...", "Add a docstring", "nit", "style", "yn", "drop"),
    "guard": Fault("cache.py", "if a: return b", "Prefer a conditional expression", "nit", "style", "y", "drop"),
    "const": Fault("payments.py", "n * 100", "Extract 100 into a constant", "minor", "style", "y", "drop"),
}

EPISODES = [
    Episode(130, "Cache the catalogue", "cookie loop guard", "merged"),
    Episode(84, "Search orders by name", "sql name doc redirect", "fixed"),
    Episode(78, "Add a health route and images", "doc guard upload", "merged"),
    Episode(75, "Charge saved cards", "card float const copy", "fixed"),
    Episode(69, "Bump the payment library", "", "unreviewed"),
    Episode(62, "Reserve stock at checkout", "stock ghost loop name", "fixed at the second try"),
    Episode(55, "Key the cache by customer", "hash guard doc", "merged"),
    Episode(49, "Show an order by its link", "owner cookie doc", "overridden"),
    Episode(43, "Fetch exchange rates", "timeout float const rates", "fixed"),
    Episode(40, "Tidy the fee helpers", "copy name const", "pushed to after approval"),
    Episode(33, "Page through orders", "loop doc guard", "reviewer down, then retried"),
    Episode(27, "Retry failed charges", "twice card const", "merged regardless"),
    Episode(22, "Rename the basket", "name guard", "voided"),
    Episode(18, "Send receipts by mail", "timeout ghost doc hash lock", "fixed"),
    Episode(12, "Round the delivery fee", "const guard", "reviewer down, then overridden"),
    Episode(11, "Take payment webhooks", "hook", "merged"),
    Episode(10, "Refund part of an order", "refund", "merged", by_lead=True),
    Episode(9, "Remember the currency", "cookie doc name redirect", "merged"),
    Episode(8, "Shorten the session", "name", "signed off"),
    Episode(6, "Count what is in stock", "stock", "withdrawn"),
    Episode(4, "Filter orders by note", "sql stock copy", "left open"),
    Episode(2, "Trim the order list", "guard", "merged"),
]
