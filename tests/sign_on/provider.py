"""A real Gitea on loopback, as an OpenID Connect provider."""

import os
import signal
import subprocess

import pytest
import requests

from tests.private_servers import _PrivateServer

PASSWORD = "a password at the provider"
_SETTINGS = """
WORK_PATH = {folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = http://127.0.0.1:{port}/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
JWT_SIGNING_ALGORITHM = ES256
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[log]
LEVEL = Warn
"""


@pytest.fixture(scope="session")
def gitea_server():
    if reason := GiteaServer.missing():
        pytest.skip(reason)
    with GiteaServer() as server:
        yield server


class GiteaServer(_PrivateServer):
    program, abrupt_end = "gitea", signal.SIGKILL

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def set_up(self):
        (self.folder / "app.ini").write_text(_SETTINGS.format(folder=self.folder, port=self.port))
        subprocess.run(**self._command("migrate"), check=True, capture_output=True)
        owner = ("--username", "owner", "--email", "owner@example.com", "--password", PASSWORD)
        subprocess.run(**self._command("admin", "user", "create", "--admin", *owner), check=True, capture_output=True)

    def spawn(self, **options):
        return subprocess.Popen(**self._command("web"), **options)

    def answers(self):
        try:
            return self.ask("GET", "version")
        except requests.ConnectionError:
            return False

    def ask(self, method, path, **body):
        with requests.Session() as session:
            session.trust_env = False
            answer = session.request(method, f"{self.url}/api/v1/{path}", json=body, auth=("owner", PASSWORD))
        assert answer.ok, answer.text
        return answer.content and answer.json()

    def _command(self, *words):
        env = {"PATH": os.environ["PATH"], "HOME": str(self.folder), "GITEA_I_AM_BEING_UNSAFE_RUNNING_AS_ROOT": "true"}
        return {"args": [self.program, "--config", self.folder / "app.ini", *words], "env": env}
