import signal
import socket

import pytest

from tests.serving import Server, descendants, eventually, is_alive


def test_it_is_ready_when_it_says_so_and_its_link_signs_in_once(server):
    assert server.url.startswith("http://127.0.0.1:")
    assert server.get("/healthz").json() == {"ready": True, "database": True, "workers": True}
    assert server.get("/healthz", headers={"Host": "10.1.2.3"}).status_code == 200
    link = server.sign_in_link.removeprefix(server.url)
    assert "review_ledger_session" in server.sign_in().cookies
    assert server.get(link, allow_redirects=False).status_code == 403


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -signal.SIGKILL)])
def test_no_process_outlives_it(cli, number, status):
    with Server(cli) as server:
        family = descendants(server.process.pid)
        assert len(family) >= 7
        assert server.stop(number) == status
    eventually(lambda: not any(map(is_alive, family)), 10)
    assert "Traceback" not in server.log


def test_a_busy_port_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port}. Something else is listening" in cli("serve", "--port", port, status=2).stderr
    assert "from 0 to 65535" in cli("serve", "--port", 70000, status=2).stderr


def test_it_answers_to_the_address_that_it_was_given_and_to_no_other_name(cli):
    with Server(cli, "--host", "127.0.0.2", "--workers", 0) as server:
        assert server.url.startswith("http://127.0.0.2:")
        assert server.get("/").status_code == 200
        assert server.get("/", headers={"Host": "elsewhere.example"}).status_code == 400


def test_behind_a_proxy_its_link_has_the_public_address(cli):
    (cli.home / "config.toml").write_text('public_url = "https://reviews.example.com"\n')
    with Server(cli, "--workers", 0) as server:
        assert server.sign_in_link.startswith("https://reviews.example.com/sign-in/")


def test_once_an_administrator_has_a_password_no_link_is_printed(cli):
    cli("user", "add", "boss", "--admin")
    cli("user", "password", "boss", stdin="a long test password\n")
    with Server(cli, "--workers", 0) as server:
        assert server.sign_in_link is None
