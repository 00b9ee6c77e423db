"""The systemd unit and the nginx configuration of operations.md, given to the real programs."""

import json
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
import requests

from tests.manual.pages import block_with, blocks
from tests.serving import Server, eventually

PAGE = "operations.md"
PASSWORD = "a long and unusual password"
DIFF = "--- a/a.py\n+++ b/a.py\n@@ -1 +1 @@\n-a = 1\n+a = 2\n"


def needs(*programs):
    missing = [program for program in programs if not shutil.which(program)]
    return pytest.mark.skipif(bool(missing), reason=f"opt-in: put {' and '.join(missing)} on the PATH")


def replaced(text, changes):
    for old, new in changes.items():
        assert old in text, old
        text = text.replace(old, str(new))
    return text


@needs("systemd-analyze")
def test_systemd_has_no_complaint_about_the_unit(tmp_path):
    (unit,) = blocks(PAGE, "ini")
    path = tmp_path / "review-ledger.service"
    path.write_text(replaced(unit, {"/opt/review-ledger/bin/review-ledger": sys.executable}))
    done = subprocess.run(["systemd-analyze", "verify", path], capture_output=True, text=True)
    assert (done.returncode, path.name in done.stderr) == (0, False), done.stderr


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def nginx(folder: Path, upstream, plain_port, tls_port):
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    files = ["-keyout", folder / "reviews.key", "-out", folder / "reviews.pem"]
    subprocess.run(["openssl", *request.split(), *files], check=True, capture_output=True)
    changes = {
        "listen 80": f"listen 127.0.0.1:{plain_port}",
        "listen 443": f"listen 127.0.0.1:{tls_port}",
        "/etc/ssl": folder,
        "http://127.0.0.1:8000": upstream,
    }
    sites = replaced(*blocks(PAGE, "nginx"), changes)
    own = "".join(f"{use}_temp_path {folder}/{use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    main = f"daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}"
    (folder / "nginx.conf").write_text(f"{main} http {{ access_log off; {own}\n{sites}}}")
    with subprocess.Popen(["nginx", "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"]) as process:
        try:
            eventually(lambda: process.poll() is not None or is_listening(tls_port), what="nginx")
            assert process.poll() is None
            yield
        finally:
            process.terminate()


class Visitor(requests.Session):
    def __init__(self, origin, certificate):
        super().__init__()
        self.origin, self.verify, self.trust_env = origin, str(certificate), False

    def request(self, method, url, **options):
        return super().request(method, self.origin + url, timeout=120, **options)

    def submit(self, path, fields, origin=None):
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', self.get(path).text)[1]
        return self.post(path, fields | {"csrfmiddlewaretoken": token}, headers={"Origin": origin or self.origin})


@needs("nginx", "openssl")
def test_people_and_bots_work_through_nginx(cli, tmp_path):
    plain_port, tls_port = free_ports(2)
    origin = f"https://127.0.0.1:{tls_port}"
    settings = replaced(block_with(PAGE, "trusted_proxy"), {"https://reviews.example.com": origin})
    (cli.home / "config.toml").write_text(settings)
    (cli.home / "policies").mkdir()
    (cli.home / "policies" / "bots.toml").write_text('[[reviewers]]\nname = "bot"\nremote = "bot"\n')
    token = cli("token", "create", "bot", "--repo", "shop").stdout.strip()
    link = re.search(r"(/sign-in/\S+)", cli("user", "add", "dana", "--admin").stdout)[1]

    with Server(cli, "--workers", 1) as server, nginx(tmp_path, server.url, plain_port, tls_port):
        person, bot = (Visitor(origin, tmp_path / "reviews.pem") for _ in range(2))
        redirect = Visitor(f"http://127.0.0.1:{plain_port}", "").get("/rounds/", allow_redirects=False)
        assert (redirect.status_code, redirect.headers["Location"]) == (301, "https://127.0.0.1/rounds/")

        inbox = person.submit(link, {})
        assert (inbox.url, "Strict-Transport-Security" in inbox.headers) == (f"{origin}/", True)
        person.submit("/settings/account/", {"form": "password", "new_password1": PASSWORD, "new_password2": PASSWORD})
        person.cookies.clear()
        credentials = {"username": "dana", "password": PASSWORD}
        assert person.submit("/sign-in/", credentials, origin="https://elsewhere.invalid").status_code == 403
        assert person.submit("/sign-in/", credentials).url == f"{origin}/"
        assert [cookie.secure for cookie in person.cookies] == [True, True]

        bot.headers["Authorization"] = f"Bearer {token}"
        for ticket in (1, 2):
            bot.post("/api/v1/rounds/", json={"repository": "shop", "ticket": ticket, "policy": "bots", "diff": DIFF})
        assert bot.get("/api/v1/rounds/?limit=1").json()["next"].startswith(f"{origin}/api/")
        assert bot.get("/api/v1/rounds/1/?wait=1").json()["state"] == "running"
        assignments = bot.get("/api/v1/assignments/?state=open").json()["results"]
        report = f"/api/v1/assignments/{min(one['id'] for one in assignments)}/report/"
        too_large = bot.put(report, json.dumps({"findings": []}).ljust(50_000_001))
        assert (too_large.status_code, "report_bytes" in too_large.json()["detail"]) == (413, True)
        assert bot.put(report, json.dumps({"findings": []}).ljust(5_000_000)).ok
        assert bot.get("/api/v1/rounds/1/approval/?wait=60").status_code == 200
    assert "Traceback" not in server.log, server.log
