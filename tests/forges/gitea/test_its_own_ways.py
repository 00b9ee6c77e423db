"""Where Gitea differs from GitHub."""

import pytest
from django.contrib.auth.models import User
from django.test import Client

from reviews.errors import Refusal
from reviews.forges.clients import client, forge_at
from reviews.forges.health import check_link
from reviews.forges.links import connect
from reviews.models import Forge
from tests.cli import run_in_process
from tests.desk import report, seen
from tests.factories import ADMIN
from tests.forges.project import Project


@pytest.fixture
def project(desk, gitea):
    return Project(desk, gitea)


@pytest.mark.parametrize(
    ("scopes", "words"), [(None, "does not accept the token"), (["read:repository"], "required scope")]
)
def test_a_token_that_will_not_do_is_named(project, gitea, monkeypatch, scopes, words):
    monkeypatch.setenv("GITEA_TOKEN", gitea.server.new_token(*scopes) if scopes else "0" * 40)
    assert words in check_link(project.link).message


def test_only_an_administrator_dismisses_and_the_status_holds_all_the_same(project, desk, gitea):
    gitea.ask("PUT", "collaborators/ledger-bot", permission="write")
    project.pull()
    assert project.serve().passes
    desk.use("panel", "a")
    desk.say("a", report(seen()))
    project.push(line10="v10 = fetch(0)")
    assert project.status == "pending"
    assert project.unsent == [
        ("dismissal", f"Gitea lets only an administrator of {gitea.slug} dismiss a review. Make ledger-bot one.")
    ]


def test_a_persons_draft_under_the_same_account_is_neither_sent_nor_lost(project, desk, gitea):
    number, draft = project.pull(), [{"path": "app.py", "new_position": 10, "body": "A private thought"}]
    gitea.ask("POST", f"pulls/{number}/reviews", "ledger-bot", event="PENDING", body="Later", comments=draft)
    project.serve()
    assert (gitea.stances(number), "## Verdict: approved" in gitea.said(number)[0]) == (["PENDING"], True)


def test_a_renamed_repository_is_followed(project, gitea):
    gitea.server.ask("PATCH", f"repos/{gitea.slug}", name=f"{gitea.slug.split('/')[1]}-anew")
    assert check_link(project.link).message == f"It is now named {gitea.slug}-anew."
    connect(ADMIN, f"{gitea.slug}-anew", project.repository, forge=Forge.GITEA)
    assert check_link(project.link).ok


def test_lists_are_read_past_their_first_page(project, gitea):
    number = project.pull()
    for line in range(7, 12):
        gitea.review(number, "teammate", line, "Why?")
        gitea.comment(number, "teammate", "And why?")
    remote = client(project.link)
    remote.edit(number, remote.post_review(number, project.head, "COMMENT", "Old", []), "New")
    assert [one.last_line for one in remote.inline_comments(number)] == list(range(7, 12))
    assert (len(remote.remarks(number)), remote.reviews(number)[-1].body) == (5, "New")


def test_each_forge_has_its_own_addresses_commands_and_cards(project, desk, gitea):
    assert (forge_at(gitea.address(1)), forge_at("https://github.com/acme/shop/pull/1")) == ("gitea", "github")
    with pytest.raises(Refusal, match=r"\[gitea\]"):
        forge_at("https://other.invalid/acme/shop/pulls/1")
    with pytest.raises(Refusal, match="Use: review-ledger gitea"):
        run_in_process("github", "mode", "shadow", "--repo", "shop")
    project.pull()
    browser = Client()
    browser.force_login(User.objects.get(pk=desk.lead.user_id))
    for page in ("/repositories/shop/", f"/rounds/{project.serve().id}/", "/repositories/shop/github/mode/"):
        assert ("Gitea" in (text := browser.get(page).text), "GitHub" in text) == (True, False)
