"""The shop's reviews. Those under `panel` use the real builtins, and the last of them waits for triage."""

from collections.abc import Iterator
from pathlib import Path

from reviews.access import Actor
from reviews.actions.decisions.resolutions import resolve_finding
from reviews.models import Round
from reviews.rules.vocabulary import ResolutionKind
from reviews.sample import shop
from reviews.sample.code_reviews import under_gate, under_tiered, under_unanimous
from reviews.sample.document_reviews import under_solo
from reviews.sample.workshop import Workshop


def review_the_shop(actor: Actor, folder: Path) -> Iterator[Round]:
    workshop = Workshop(actor, folder)
    workshop.commit("Start the shop", shop.START)

    workshop.start(101, "receipts", "Show money on receipts", ["Cents always have two digits"], shop.RECEIPTS)
    yield workshop.review(101)

    workshop.start(
        102, "refunds", "Refund an order", ["A refund is recorded", "An unknown order is refused"], shop.REFUNDS
    )
    first = workshop.review(102)
    yield first
    workshop.commit("Address the review", shop.REFUNDS_REMEDY)
    for item in first.work_items.all():
        resolve_finding(actor, item.finding, ResolutionKind.ADDRESSED)
    yield workshop.review(102)

    for policy in (under_solo, under_gate, under_unanimous, under_tiered):
        yield from policy(workshop)

    workshop.start(
        103,
        "coupons",
        "Redeem partner coupons",
        ["A coupon is used once", "An expired coupon is refused"],
        shop.COUPONS,
    )
    yield workshop.review(103, accept=False)
