"""A spec and a plan under `solo`, with a void round and a retired seat."""

from collections.abc import Iterator

from reviews.actions.decisions.seats import retire_seat, void_round
from reviews.actions.tickets import save_ticket
from reviews.config import load_config
from reviews.models import Round
from reviews.rules.vocabulary import Surface
from reviews.sample.scripted import Reply, ScriptedPanel
from reviews.sample.workshop import Workshop
from reviews.sources.change import document_change

_TICKET = 107
_SPEC = """# Gift cards

A customer buys a card for a sum of their choice, and anyone who has its code can pay with it.

- A card pays for an order up to its balance.
- Cards expire.
"""
_PLAN = """# Gift cards: the plan

1. Add a table `cards`, with a code and a balance in cents.
2. At checkout, read the balance, charge the rest of the order, and write the new balance.
3. Send the code by mail.
"""
_REVISED_PLAN = """# Gift cards: the plan

1. Add a table `cards`, with a code and a balance in cents.
2. At checkout, take the sum from the card in one conditional UPDATE, and then charge the rest.
3. Send the code by mail.

| Finding | What was done |
|---|---|
| v1-F1 | Step 2 now takes the sum in one statement, before the charge. |
"""


def under_solo(workshop: Workshop) -> Iterator[Round]:
    panel, actor = ScriptedPanel(workshop, "solo", {"seat": "solo"}), workshop.actor
    save_ticket(actor, workshop.repository, _TICKET, title="Sell gift cards")

    def review(surface: Surface, text: str, *findings: Reply) -> Round:
        document = document_change(f"docs/gift-cards-{surface}.md", text, load_config().limits)
        own = [finding | {"path": document.name} for finding in findings]
        return panel.review(_TICKET, {"seat": {"findings": own}}, document, surface)

    tainted = review(Surface.SPECS, _SPEC)
    void_round(actor, tainted, "The reviewer had been sent the author's own notes.")
    yield tainted
    vague: Reply = {"title": "It does not say when a card expires", "line": 6, "severity": "major", "class": "spec"}
    yield review(Surface.SPECS, _SPEC, vague | {"detail": "Nor what becomes of its balance, so it cannot be tested."})
    expiry = "A card expires three years after it was bought, and its balance is then lost."
    table = "\n| Finding | Resolution |\n|---|---|\n| s1-F1 | The last point now gives both. |\n"
    yield review(Surface.SPECS, _SPEC.replace("Cards expire.", expiry) + table)

    race: Reply = {
        "title": "One card can pay for two orders at once",
        "line": 4,
        "severity": "blocker",
        "class": "arch",
    }
    mail: Reply = {"title": "A mail that bounces is not planned for", "line": 5, "severity": "minor", "class": "tech"}
    first = review(
        Surface.PLAN, _PLAN, race | {"detail": "Both checkouts read the balance before either writes."}, mail
    )
    yield first
    retire_seat(actor, first.seat, "Its reviewer's context was lost.")
    yield review(Surface.PLAN, _REVISED_PLAN)
