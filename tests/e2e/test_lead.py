"""A lead answers from the demo's reports, in a browser, and a count of the ledger's own rows agrees."""

from collections import Counter
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone
from playwright.sync_api import expect

from reviews.access import Actor
from reviews.models import Disposition, Finding, FollowUp, Resolution
from reviews.sample.history import make_history
from tests.factories import AdminFactory

SERIOUS = ("blocker", "major")


@pytest.fixture
def lead(transactional_db):
    make_history(Actor.of(AdminFactory()))
    return Actor.of(User.objects.get(username="sample-lead"))


def table(page, title):
    region = page.get_by_role("region", name=title)
    labels = region.locator("th").all_text_contents()
    return [
        dict(zip(labels, row.locator("td").all_text_contents(), strict=True))
        for row in region.locator("tbody tr").all()
    ]


def figure(page, label):
    return page.locator(".stat", has_text=label).first.locator("strong")


def test_what_is_open_what_was_waved_through_and_who_could(lead, visit):
    def click(name):
        page.get_by_role("link", name=name, exact=True).or_(page.get_by_role("button", name=name)).first.click()

    page = visit(lead, "/reports/backlog/")
    listed = table(page, "Open findings")
    # From the sample's story: a major is due after 30 days and a blocker after 7, and one acceptance ran out.
    assert {row["Title"]: (row["Owner"], int(row["Days late"])) for row in listed if row["Days late"] != "0"} == {
        "The redirect goes to any address": ("sample-teammate", 84 - 30),
        "Any customer can read any order": ("", 49 - 7),
        "An upload can be of any size": ("admin", 66 - 45),
        "A retried charge is taken twice": ("", 27 - 7),
        "A webhook's signature is never checked": ("sample-lead", 11 - 7),
    }
    expect(figure(page, "Open findings")).to_have_text(str(sum("Risk accepted" not in row["State"] for row in listed)))
    figure(page, "Overdue").click()
    expect(page.locator("tbody tr")).to_have_count(5)

    page.goto("/reports/dismissed/")
    lowered = Disposition.objects.filter(appearance__severity__in=SERIOUS).exclude(route="feature")
    lowered = lowered.exclude(appearance__proposal__kept=True)
    acts = [*lowered, *Resolution.objects.filter(kind="withdrawn"), *FollowUp.objects.filter(kind="accept")]
    waved = table(page, "Blockers and majors that were waved through")
    assert Counter(row["By"] for row in waved) == Counter(act.actor for act in acts)
    assert {row["Reason"] for row in waved} >= {act.reason for act in acts if act.reason}
    assert [row["By"] for row in waved if row["Wrote the change"] == "yes"] == ["sample-lead"]
    expect(figure(page, "Dismissals")).to_have_text(str(len(acts)))

    for days_ago, leads in ((50, {"sample-contractor", "sample-lead"}), (20, {"sample-lead"})):
        day = str(timezone.localdate() - timedelta(days_ago))
        page.goto(f"/reports/access/?since={day}&until={day}")
        could = {row["Account"] for row in table(page, "Roles and tokens") if "dismiss" in row["Could"]}
        assert could == {"admin", "sample-teammate", *leads}

    refund = Finding.objects.get(appearances__title="A refund can exceed the payment")
    page.goto("/reports/dismissed/")
    click(f"sample-history {refund.seat.key} {refund.key}")
    click("Reopen")
    page.get_by_label("Reason").fill("A test by hand is not enough")
    click("Reopen the finding")
    expect(page.get_by_text("is now stale")).to_be_visible()
    click("Owner, date, link")
    page.get_by_label("Owner").fill("sample-lead")
    page.get_by_label("Due").fill(str(timezone.localdate() - timedelta(2)))
    click("Save the follow-up")
    click("Leave a note")
    page.get_by_label("Note").fill("<b>Finance</b> knows")
    click("Leave the note")
    expect(page.locator(".timeline")).to_contain_text("<b>Finance</b> knows")
    page.goto("/mine/")
    expect(page.locator(".entry", has_text="A refund can exceed")).to_contain_text("2 days late")
    page.goto("/reports/backlog/")
    expect(figure(page, "Overdue")).to_have_text("6")
