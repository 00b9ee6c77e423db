"""Three changes to the shop: one approved, one through two rounds, and one waiting for triage."""

from collections.abc import Iterator
from pathlib import Path

from reviews.access import Actor
from reviews.actions.decisions.resolutions import resolve_finding
from reviews.actions.tickets import save_ticket
from reviews.models import Round
from reviews.rules.vocabulary import ResolutionKind
from reviews.sample import shop
from reviews.sample.workshop import Workshop


def review_the_shop(actor: Actor, folder: Path) -> Iterator[Round]:
    workshop = Workshop(actor, folder)
    workshop.commit("Start the shop", shop.START)

    def start(ticket: int, branch: str, title: str, criteria: list[str], files: dict[str, str]) -> None:
        save_ticket(actor, workshop.repository, ticket, title=title, criteria=criteria)
        workshop.branch(branch)
        workshop.commit(title, files)

    start(101, "receipts", "Show money on receipts", ["Cents always have two digits"], shop.RECEIPTS)
    yield workshop.review(101)

    start(102, "refunds", "Refund an order", ["A refund is recorded", "An unknown order is refused"], shop.REFUNDS)
    first = workshop.review(102)
    yield first
    workshop.commit("Address the review", shop.REFUNDS_REMEDY)
    for item in first.work_items.all():
        resolve_finding(actor, item.finding, ResolutionKind.ADDRESSED)
    yield workshop.review(102)

    start(
        103,
        "coupons",
        "Redeem partner coupons",
        ["A coupon is used once", "An expired coupon is refused"],
        shop.COUPONS,
    )
    yield workshop.review(103, accept=False)
