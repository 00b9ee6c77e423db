import pytest

from reviews.rules.changes.diff import parse_diff
from reviews.rules.changes.files import FileTable, describe
from reviews.rules.deciding.intake import take_in
from reviews.rules.deciding.locating import Files
from reviews.rules.deciding.scope import ScopeMap
from reviews.rules.policy.policy import Policy
from reviews.rules.policy.reviewer import Reviewer
from reviews.rules.record.packet import Packet
from reviews.rules.record.report import Observation, Report

HEAD = ["def pay(card):", "    log(card)", "", "", "", "    log(card)", "    send(card,", "", "        key='hunter22')"]
DIFF = "--- a/pay.py\n+++ b/pay.py\n@@ -6,2 +6,4 @@\n-    check(card)\n-    old()\n" + "".join(
    f"+{one}\n" for one in HEAD[5:]
)
PACKET = Packet(diff=DIFF, files=[describe(file, FileTable()) for file in parse_diff(DIFF)])


def located(quote, line, path="pay.py", *, head=HEAD):
    seen = Observation(title="Wrong", severity="major", path=path, line=line, quote=quote)
    files = Files(lambda: ["pay.py", "cart.py"], {"pay.py": head, "cart.py": ["pass"]}.get)
    return take_in(Policy(), Reviewer(name="a", remote="a"), Report(findings=[seen]), PACKET, files)[0].findings[0]


@pytest.mark.parametrize(
    ("quote", "stated", "lines"),
    [
        ("send(card,", 2, (7, None)),
        ("send(card,", None, (7, None)),
        ("send(card,", 900, (7, None)),
        ("log(card)", 2, (2, None)),
        ("log(card)", 3, (6, None)),
        ("send( card ,\r\n\tkey='hunter22')", 1, (7, 9)),
        ("    7 +     send(card,\n    8 + \n    9 +         key='********')", 1, (7, 9)),
        ("```python\n+    send(card,\n...\nmore()\n```", 1, (7, None)),
        ("`send(…`", 1, (7, None)),
        ("check(card)", 6, (6, None)),
    ],
)
def test_a_quote_fixes_the_line(quote, stated, lines):
    seen = located(quote, stated)
    assert ((seen.line, seen.end_line), seen.misquoted, seen.located) == (lines, False, True)


@pytest.mark.parametrize("path", ["cart.py", "pya.py", None])
def test_and_the_file_where_only_one_changed_line_fits(path):
    seen = located("send(card,", 1, path)
    assert (seen.path, seen.line) == ("pay.py", 7)


def test_a_bare_diff_serves_as_the_file():
    assert located("send(card,", 1, head=None).line == 7


def test_a_quote_that_is_nowhere_is_marked_and_never_leads_out_of_scope():
    inside, outside = located("refund(card)", 7), located("refund(card)", 2)
    assert (inside.misquoted, inside.line, inside.located) == (True, 7, True)
    assert (outside.misquoted, outside.line, "not in pay.py" in outside.unlocated_because) == (True, 2, True)


def test_a_serious_finding_on_a_changed_line_stays_in_scope_when_it_quotes_old_code():
    seen = located("def pay(card):", 7)
    assert (seen.line, ScopeMap(PACKET.files).in_change(seen, analyser=False).inside) == (1, True)
