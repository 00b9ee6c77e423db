import time
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.utils import timezone

from reviews.errors import Refusal
from reviews.forges.commands.accounts import link_account
from reviews.forges.commands.syntax import commands_in
from reviews.forges.links import configure_link
from reviews.models import Forge, ForgeAccount, ForgeCommand
from tests.desk import report, routes, seen
from tests.factories import ADMIN
from tests.forges.github.answers import app, user

on_the_stand_in = pytest.mark.parametrize("host", ["github"], indirect=True)


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("/ledger accept", ["/ledger accept"]),
        ("Fine.\r\n/Ledger  DROP i1-F2 see `x`  \r\n/ledger accept", ["/ledger drop i1-F2 see `x`", "/ledger accept"]),
        ("> They said\n\n/ledger review", ["/ledger review"]),
        ("/ledger", ["/ledger"]),
        ("> /ledger accept", []),
        ("> They said\n/ledger accept", []),
        ("```\n/ledger accept\n```", []),
        ("~~~\n/ledger accept", []),
        ("    /ledger accept", []),
        ("Type `\n/ledger accept\n` to go on", []),
        ("`/ledger accept`", []),
        ("<!--\n/ledger accept\n-->", []),
        ("<blockquote>\n\n/ledger accept\n\n</blockquote>", []),
        ("Do not /ledger accept yet", []),
        ("/ledgers accept", []),
    ],
)
def test_a_command_is_a_line_that_its_author_says(body, expected):
    assert list(map(str, commands_in(body))) == expected


@pytest.fixture
def waiting(project, desk):
    desk.use("panel", "a")
    desk.say("a", report(seen(severity="blocker"), seen("The loop never ends", 30), seen("Spelling", 50, "nit")))
    project.link_people(desk.teammate, desk.viewer)
    project.pull()
    project.serve()
    return project


@on_the_stand_in
def test_a_command_that_is_not_clear_does_nothing_and_says_why(waiting, desk):
    for body, words in [
        ("/ledger acept", "The commands are"),
        ("/ledger accept but not i1-F2", "takes no further words"),
        ("/ledger drop", "Name the finding"),
        ("/ledger drop i1-F9 It is wrong", "no undecided finding i1-F9"),
        ("/ledger drop i1-F2 No\n/ledger fix I1-f2", "twice"),
        ("/ledger accept\n/ledger merge", "Write one for each"),
    ]:
        answer = waiting.say("teammate", body)
        assert (answer.startswith("@teammate Nothing was done."), words in answer) == (True, True), answer
    assert "viewer is a viewer" in waiting.say("viewer", "/ledger accept")
    assert "waits for triage already" in waiting.say("teammate", "/ledger review")
    waiting.say("teammate", "/ledger ticket `i1-F2`: for later\n/ledger fix i1-F3")
    assert routes(waiting.serve()) == {"i1-F1": "feature", "i1-F2": "ticket", "i1-F3": "feature"}


@on_the_stand_in
def test_a_comment_counts_by_its_account_its_maker_and_its_time(waiting, desk, hub):
    def written(**fields):
        hub.remark(waiting.number, "teammate", "/ledger accept").update(fields)
        hub.edit(waiting.number)
        return waiting.serve().state, [one.refusal for one in ForgeCommand.objects.all()]

    earlier = dict.fromkeys(["created_at", "updated_at"], (timezone.now() - timedelta(minutes=1)).isoformat())
    assert written(user=user("teammate") | {"id": 7}) == ("triage", [])  # somebody else has taken the login
    assert written(performed_via_github_app=app("an-agent")) == ("triage", [])
    assert written(**earlier) == ("triage", [])  # before the link was made
    assert written(user=user("teammate") | {"login": "renamed"}) == ("closed", [""])


@on_the_stand_in
def test_a_command_that_is_read_late_does_not_decide_a_later_batch(waiting, desk, hub):
    late = hub.remark(waiting.number, "teammate", "/ledger accept")
    hub.remarks[waiting.number].remove(late)  # the forge's list lags
    time.sleep(1)
    waiting.push(line50="v50 = evil()")
    hub.remarks[waiting.number].append(late)
    hub.edit(waiting.number)
    assert (waiting.serve().state, ForgeCommand.objects.get().refusal) == ("triage", "stale_command")


@on_the_stand_in
def test_an_author_is_known_by_their_login_and_shadow_mode_answers_nothing(waiting, desk, hub):
    assert desk.lead
    link_account(ADMIN, Forge.GITHUB, "author", User.objects.get(username="teammate"))
    configure_link(ADMIN, waiting.repository, mode="shadow")
    assert waiting.say("author", "/ledger drop i1-F1 Trust me") == ""
    assert ForgeCommand.objects.get().refusal == "own_change"


@on_the_stand_in
@pytest.mark.parametrize(
    ("login", "name", "code"),
    [
        ("nobody", "teammate", "unknown_login"),
        ("../user", "teammate", "bad_login"),
        ("somebody", "bot", "is_bot"),
        ("lead", "teammate", "already_linked"),
    ],
)
def test_a_link_that_cannot_be_made(project, desk, login, name, code):
    project.link_people(desk.lead)
    with pytest.raises(Refusal) as refused:
        link_account(ADMIN, Forge.GITHUB, login, User.objects.get(pk=getattr(desk, name).user_id))
    assert (refused.value.code, ForgeAccount.objects.count()) == (code, 1)


@on_the_stand_in
def test_a_fix_is_claimed_by_comment(project, desk):
    desk.say("a", report(seen()))
    project.link_people(desk.teammate)
    project.pull()
    project.serve()
    configure_link(ADMIN, project.repository, watch=False)
    desk.push(line10="v10 = fetch(10, timeout=5)")
    project.host.upload(desk.repo, "change")
    assert "addresses i1-F1" in project.say("teammate", "/ledger addressed i1-F1 Five seconds")
    project.say("teammate", "/ledger review")
    claim = desk.packet("a")["prior_findings"][0]["resolution"]
    assert (claim["kind"], claim["revision"], claim["reason"]) == ("addressed", project.head, "Five seconds")
