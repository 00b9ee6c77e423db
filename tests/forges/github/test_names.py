import pytest
from pydantic import ValidationError

from reviews.config import GitHubSettings
from reviews.errors import Refusal
from reviews.forges.addresses import pull_address, repository_slug
from reviews.forges.incoming.tickets import claims

OURS = GitHubSettings(url="https://git.invalid")


@pytest.mark.parametrize("tail", ["", "/", "/files", "#issuecomment-1", "?w=1", ".diff"])
def test_a_pull_request_as_people_paste_it(tail):
    assert pull_address(f" https://GIT.invalid/acme/shop/pull/12{tail}\n", OURS) == ("acme/shop", 12)


@pytest.mark.parametrize(
    ("url", "code"),
    [
        ("https://other.invalid/acme/shop/pull/1", "other_github"),
        ("https://git.invalid.other.invalid/acme/shop/pull/1", "other_github"),
        ("https://git.invalid@other.invalid/acme/shop/pull/1", "other_github"),
        ("https://git.invalid:8443/acme/shop/pull/1", "other_github"),
        ("https://git.invalid/acme/../pull/1", "bad_pull_request"),
        ("https://git.invalid/acme/shop/issues/1", "bad_pull_request"),
        ("https://git.invalid/acme/shop/pull/0", "bad_pull_request"),
        ("https://[/acme/shop/pull/1", "bad_pull_request"),
    ],
)
def test_any_other_address_is_refused(url, code):
    with pytest.raises(Refusal) as refused:
        pull_address(url, OURS)
    assert refused.value.code == code


@pytest.mark.parametrize("named", ["acme/shop", "git@git.invalid:acme/shop.git", "https://git.invalid/acme/shop.git/"])
def test_a_repository_by_name_or_remote(named):
    assert repository_slug(named, OURS) == "acme/shop"


def test_the_api_goes_with_the_address_and_credentials_never_travel_in_the_clear():
    assert (GitHubSettings().api, OURS.api) == ("https://api.github.com", "https://git.invalid/api/v3")
    with pytest.raises(ValidationError, match="https address"):
        GitHubSettings(url="http://git.invalid")


@pytest.mark.parametrize(
    ("description", "expected"),
    [
        ("Fixes #3, closes: #4\r\nTicket: abc-1\nTicket: #04", ["ABC-1", "4", "3"]),
        ("Resolved ACME/shop#3 and fixes https://git.invalid/acme/shop/issues/5", ["3", "5"]),
        ("Fixes other/repo#3. See #4. It prefixes #5.", []),
        ("<!-- Closes #123 -->\n> fixes #4\n`fixes #5`\n```\nfixes #6\n```", []),
    ],
)
def test_the_tickets_that_a_description_claims(description, expected):
    assert claims(description, "acme/shop", OURS.url) == expected
