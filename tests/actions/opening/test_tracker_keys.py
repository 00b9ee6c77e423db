import pytest
from django.contrib.auth.models import User

from reviews.rules.changes.criteria import keys_in_branch
from tests.clients.changes import SAFE


@pytest.mark.parametrize(
    ("branch", "keys"),
    [
        ("PLAT-106", ["PLAT-106"]),
        ("feature/plat-106-refunds", ["plat-106"]),
        ("fix_AB2-7_again", ["AB2-7"]),
        ("fix/UTF-8", []),
        ("bump/django-5.2", []),
        ("add-2-columns-3d", ["add-2"]),
    ],
)
def test_keys_in_a_branch(branch, keys):
    assert keys_in_branch(branch) == keys


def test_a_key_names_one_ticket_wherever_it_is_given(cli, repo):
    repo.commit()

    def ticket_of(branch, *options):
        repo.switch("main")
        repo.branch(branch)
        repo.commit({f"{len(branch)}.py": SAFE["run.py"] + f"N = {len(branch)}\n"})
        return cli.json("review", repo.path, "--accept", *options)["ticket"]

    named = ticket_of("one", "--ticket", "plat-106")
    assert ticket_of("me/plat-106-more") == named
    assert ticket_of("fix-106") != named
    assert f"review/{named}" in cli("ticket", "show", "PLAT-106", cwd=repo.path).stdout
    assert "neither a ticket's number nor a key" in cli("review", "--ticket", "plat", status=2).stderr


def test_a_key_names_its_ticket_in_addresses(desk, client):
    record = desk.review(ticket="PLAT-106")
    client.force_login(User.objects.get(pk=desk.viewer.user_id))
    page = f"/repositories/{desk.repository.name}/tickets"
    assert f"Ticket {record.ticket}" in client.get(f"{page}/plat-106/").text
    assert [client.get(f"{page}/{name}/").status_code for name in ("PLAT-107", "9" * 5000)] == [404, 404]
