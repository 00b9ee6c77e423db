import time

import pytest

from reviews.reviewers.briefing import budget, related
from reviews.reviewers.briefing.briefs import write_brief
from reviews.reviewers.job import Job
from reviews.rules.policy.reviewer import Reviewer
from tests.repos import packet_for

PAY = "def charge(card):\n    return card.pay(1)\n"


@pytest.fixture
def job_for(repo):
    def make(base, head):
        start = repo.commit(base)
        packet = packet_for(repo.git, start, repo.commit(head))
        return related.with_related(Job(Reviewer(name="bot", remote="bot"), packet, repo.git, time.monotonic() + 60))

    return make


def places(job):
    return sorted(f"{one.path}:{one.line} {one.relation} {one.name}" for one in job.packet.related)


def test_python(job_for):
    base = {
        "pay.py": PAY + "\n\nclass Card:\n    def __init__(self):\n        self.used = 0\n\n\ndef gone():\n    pass\n",
        "shop/cart.py": "import pay\n\n\ndef buy():\n    pay.charge(pay.Card())\n    pay.gone()\n",
        "shop/alias.py": "from pay import charge as bill\n\nbill(None)\n",
        "shop/words.py": "# charge(card)\nprint('charge(card)')\ncharge = 1\n",
        "fees.py": "def fee(card):\n    return 3\n\n\ndef unused():\n    pass\n",
    }
    head = PAY.replace("1", "fee(card)") + "\n\nclass Card:\n    def __init__(self):\n        self.used = 1\n"
    job = job_for(base, {"pay.py": head})
    assert places(job) == [
        "fees.py:1 defines fee",
        "shop/alias.py:3 calls charge",
        "shop/cart.py:5 calls Card",
        "shop/cart.py:5 calls charge",
        "shop/cart.py:6 calls gone",
    ]
    assert "=== shop/cart.py calls charge\n    4  def buy():\n    5      pay.charge(" in write_brief(job)


@pytest.mark.parametrize(
    ("home", "code", "user", "call"),
    [
        ("pay.ts", "export const charge = (card: Card) => {\n  return 1;\n};\n", "cart.tsx", "\nawait charge(card);\n"),
        ("pay.js", "class Till {\n  charge() { return 1; }\n}\n", "cart.js", "charge();\ntill.charge();\n"),
        ("pay.go", "package p\nfunc (t T) charge() int { return 1 }\n", "cart.go", "package p\nvar x = t.charge()\n"),
        ("Pay.java", "class Pay { int charge() { return 1; } }", "Cart.java", "class Cart {\n int x = charge(); }"),
    ],
)
def test_other_languages(job_for, home, code, user, call):
    job = job_for({home: code, user: call, "namesake.py": "till.charge()\n"}, {home: code.replace("1", "2")})
    assert places(job) == [f"{user}:2 calls charge"]


def test_the_budget_holds_and_one_popular_function_leaves_room_for_another(job_for, monkeypatch):
    monkeypatch.setattr(budget, "FOR_CODE", 2_000)
    both = PAY + "\n\ndef refund(card):\n    return 1\n"
    job = job_for(
        {"pay.py": both, "a.py": "charge(card)\n" * 500, "z.py": "refund(card)\n"}, {"pay.py": both.replace("1", "2")}
    )
    assert "z.py:1 calls refund" in places(job)
    assert sum(len(one.text) for one in job.packet.related) < 2_000
    assert sum(one.text.count("(card)") for one in job.packet.related) + job.packet.related_left_out == 501


def test_the_calls_in_one_file_share_a_heading_and_their_context(job_for):
    cart = "def buy():\n    charge(1)\n    charge(2)\n"
    job = job_for({"pay.py": PAY, "cart.py": cart}, {"pay.py": PAY.replace("1", "2")})
    assert places(job) == ["cart.py:2 calls charge"]
    assert job.packet.related[0].text == "    1  def buy():\n    2      charge(1)\n    3      charge(2)"


def test_a_call_that_has_no_room_for_its_code_is_named_by_its_place(job_for):
    job = job_for({"pay.py": PAY, "a.py": "charge(card)\n" * 3_000}, {"pay.py": PAY.replace("1", "2")})
    shown = [int(line.split()[0]) for line in job.packet.related[0].text.split("\n")]
    named = job.packet.related_places["a.py"]["charge"]
    assert shown + named == list(range(1, 3_001))
    assert job.packet.related_left_out == len(named) > 1_000
    assert f"a.py: charge {named[0]} {named[1]} " in write_brief(job)
    assert "no room at all" not in write_brief(job)


def test_the_places_have_a_budget_too_and_the_brief_counts_the_rest(job_for, monkeypatch):
    monkeypatch.setattr(budget, "FOR_CODE", 0)
    monkeypatch.setattr(budget, "FOR_PLACES", 45)
    both = PAY + "\n\ndef refund(card):\n    return 1\n"
    callers = {"a.py": "refund(card)\n" + "charge(card)\n" * 50, "z.py": "refund(card)\n"}
    brief = write_brief(job_for({"pay.py": both, **callers}, {"pay.py": both.replace("1", "2")}))
    assert "a.py: refund 1; charge 2 3 4 5\nz.py: refund 1\n" in brief
    assert "46 more had no room at all." in brief


def test_a_change_whose_callers_all_fit_lists_no_places(job_for):
    job = job_for({"pay.py": PAY, "a.py": "charge(card)\n"}, {"pay.py": PAY.replace("1", "2")})
    assert (job.packet.related_left_out, job.packet.related_places) == (0, {})
    assert "Further calls" not in write_brief(job)
