"""A ledger with one of everything, for tests that go over every route."""

from django.contrib.auth.models import User

from reviews.access import Access, Actor
from reviews.actions.admin.repositories import set_role
from reviews.actions.admin.tokens import Scope, create_bot_token
from reviews.actions.admin.webhooks import add_webhook
from reviews.actions.decisions.submissions import submit_report
from reviews.config import load_config
from reviews.models import Appearance, Assignment, Finding, Token, WorkItem
from reviews.sources.change import diff_change
from tests.api_client import DIFF
from tests.desk import CLEAN, report, seen
from tests.factories import ADMIN, AdminFactory, RepositoryFactory, TicketFactory

# Every title in the repository has the first. The others are in a report whose review stage is still open.
PRIVATE, UNRELEASED, ALERTED = "Quokka", "Narwhal", "Axolotl"


def diff(note=""):
    return diff_change(DIFF.replace("fetch()", f"fetch({note})"), load_config().limits)


def build_world(desk):
    """The cast by name, and the things that routes take as arguments."""
    cast = {name: getattr(desk, name) for name in ("outsider", "viewer", "teammate", "lead")}
    cast["bot"] = desk.member("bot", "lead", bot=True)  # even a bot that is a lead is not a person
    cast["admin"] = Actor.of(AdminFactory())
    # An outsider is a lead elsewhere, which must count for nothing here.
    set_role(ADMIN, RepositoryFactory(name="other"), User.objects.get(username="outsider"), Access.LEAD)
    for number in range(7, 13):
        TicketFactory(repository=desk.repository, number=number, title=f"{PRIVATE} prices", criteria=[])

    hangs = seen(f"{PRIVATE}: the call has no timeout", 1)
    logged = seen(f"{PRIVATE}: rename this variable", 1, "minor", category="style")
    desk.use("panel", "a", "b", max_rounds=1)
    desk.say("a", report(hangs, logged))
    desk.say("b", report(hangs))
    closed = desk.triage(desk.review(diff(), accept=False), i1_F2="defer")
    waiting = desk.review(diff(), ticket=8, accept=False)
    desk.use("panel", "a", "b")
    desk.say("a", report(hangs), CLEAN)
    desk.review(diff(), ticket=9)
    unanswered = desk.review(diff("timeout=5"), ticket=9)
    desk.say("b", None)
    escalated = desk.review(diff(), ticket=10)

    desk.use("panel", *({"name": name, "remote": name} for name in ("teammate", "bot")))
    reported = desk.open(diff(), ticket=12)
    for assignment in reported.assignments.all():
        submit_report(cast[assignment.account], assignment, '{"findings": []}')
    desk.run(reported)
    alert = seen(f"{ALERTED} is logged", 1, "blocker", category="security")
    early = report(seen(f"{UNRELEASED} is slow", 1), alert, summary=UNRELEASED)
    running = desk.open(diff(), ticket=11, reports={"early": early})

    create_bot_token(ADMIN, "bot", Scope(desk.repository))
    things = {
        "closed": closed.id,
        "waiting": waiting.id,
        "unanswered": unanswered.id,
        "escalated": escalated.id,
        "running": running.pk,
        "artifact": closed.artifact.id,
        "feature": Finding.objects.get(round=closed.id, key="i1-F1").pk,
        "deferred": Finding.objects.get(round=closed.id, key="i1-F2").pk,
        "appearance": Appearance.objects.filter(round=waiting.id).latest("id").pk,
        "report": closed.assignments[0].id,
        "early_report": running.assignments.get(reviewer="early").pk,
        "seat": running.seat_id,
        "ticket": desk.round(closed).ticket_id,
        "work_item": WorkItem.objects.get(round=closed.id).pk,
        "assignment": Assignment.objects.get(round=running, account="teammate").pk,
        "bots_assignment": Assignment.objects.get(round=running, account="bot").pk,
        "bots_report": Assignment.objects.get(round=reported, account="bot").pk,
        "token": Token.objects.get().pk,
        "account": cast["viewer"].user_id,
        # For an event that no visit causes, and nothing delivers here anyway.
        "webhook": add_webhook(ADMIN, "http://127.0.0.1/unused", kinds=[]).pk,
    }
    return cast, things
