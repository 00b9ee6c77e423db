import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.serving import Server

LIMIT = 3


@pytest.mark.parametrize("database", ["sqlite", "postgresql"])
def test_guesses_at_two_servers_at_once_share_one_limit(database, cli, request):
    if database == "postgresql":
        cli.env["DATABASE_URL"] = request.getfixturevalue("postgresql").new_database()
    (cli.home / "config.toml").write_text(f"[limits]\nsign_ins_per_minute = {LIMIT}\n")
    cli("user", "add", "ada")
    cli("user", "password", "ada", stdin="the right password")

    def guess(server, password="a wrong password", ready=lambda: None):
        cookies = server.get("/sign-in/").cookies
        form = {"username": "ada", "password": password, "csrfmiddlewaretoken": cookies["csrftoken"]}
        ready()
        return server.request("POST", "/sign-in/", data=form, cookies=cookies, allow_redirects=False).status_code

    with Server(cli, "--workers", 0) as one, Server(cli, "--workers", 0) as other, ThreadPoolExecutor(10) as pool:
        assert guess(one, "the right password") == 302
        together = threading.Barrier(10)
        answers = list(pool.map(lambda server: guess(server, ready=together.wait), [one, other] * 5))
        assert sorted(answers) == [200] * LIMIT + [429] * (10 - LIMIT)
        assert guess(other, "the right password") == 429
