import pytest
from django.contrib.auth.models import User
from django.test import Client

from reviews.actions.pipeline.waking import foreground
from reviews.forges.outgoing.delivery import deliver
from reviews.models import GitHubLink
from tests.desk import report, seen


@pytest.fixture
def visit(db):
    def as_person(actor, path, form=None):
        client = Client()
        client.force_login(User.objects.get(pk=actor.user_id))
        with foreground():
            return client.get(path) if form is None else client.post(path, form, follow=True)

    return as_person


def test_starting_filing_retrying_and_merging(team, desk, hub, visit):
    desk.say("a", report(seen("The old query is slow", 20)))
    start = "/repositories/shop/open/?kind=pull_request"
    assert "has no pull request 9" in visit(desk.teammate, start, {"pull_request": "#9"}).text
    assert "a pull request of acme/shop" in visit(desk.teammate, start, {"pull_request": f"{hub.url}/a/b/pull/1"}).text
    visit(desk.teammate, start, {"pull_request": hub.pulls[team.pull()]["html_url"]})
    hub.withheld = {"statuses:write"}
    page = f"/rounds/{team.chores().id}/"

    shown = visit(desk.viewer, page).text
    assert "Commit statuses: read and write" in shown
    assert "/github/" not in shown
    retry = f"/github/deliveries/{team.delivery('status').pk}/retry/"
    for path in (f"{page}github/merge/", f"{page}github/file/i1-F1/", retry):
        assert path in visit(desk.lead, page).text
        assert (visit(desk.viewer, path, {}).status_code, visit(desk.outsider, path, {}).status_code) == (403, 404)
    hub.withheld = set()
    for path in (retry, f"{page}github/file/i1-F1/", f"{page}github/merge/"):
        visit(desk.lead, path, {"reason": ""})
    deliver()
    shown = visit(desk.lead, page).text
    assert ("Filed i1-F1 as #" in shown, "change is deleted" in shown, "/github/" in shown) == (True, True, False)


def test_connecting_and_going_live(desk, hub, visit):
    base = "/repositories/shop/github/"
    assert visit(desk.lead, f"{base}connect/", {"name": hub.slug}).status_code == 403
    User.objects.filter(pk=desk.lead.user_id).update(is_superuser=True)
    assert "Check the name" in visit(desk.lead, f"{base}connect/", {"name": "acme/other"}).text
    assert "Shadow mode:" in visit(desk.lead, f"{base}connect/", {"name": "ACME/shop"}).text
    assert visit(desk.teammate, f"{base}mode/", {"mode": "live"}).status_code == 403
    assert "Live:" in visit(desk.lead, f"{base}mode/", {"mode": "live", "watch": "on"}).text
    assert GitHubLink.objects.values_list("slug", "mode", "watch").get() == ("acme/shop", "live", True)
