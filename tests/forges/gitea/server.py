"""A real Gitea on loopback, which asks nothing of the network. The fixture starts one for each test process."""

import os
import shutil
import signal
import subprocess

import pytest
import requests

from tests.private_servers import _PrivateServer

PASSWORD = "a-password-for-tests"
PEOPLE = ("ledger-bot", "author", "lead", "teammate", "stranger", "robot")
# Its lists are short, so that the tests cross pages.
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
PATH = {folder}/gitea.db
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[oauth2]
JWT_SIGNING_ALGORITHM = ES256
[api]
MAX_RESPONSE_ITEMS = 3
DEFAULT_PAGING_NUM = 3
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[cron.update_checker]
ENABLED = false
[actions]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
BATCH_LENGTH = 1
[webhook]
ALLOWED_HOST_LIST = loopback
[log]
ROOT_PATH = {folder}/logs
LEVEL = Warn
"""


@pytest.fixture(scope="session")
def gitea_server():
    if missing := GiteaServer.missing():
        pytest.skip(missing)
    with GiteaServer() as server:
        server.add_people()
        yield server


class GiteaServer(_PrivateServer):
    program, abrupt_end = "gitea", signal.SIGKILL

    def set_up(self):
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = requests.Session()
        self.http.trust_env = False
        (self.folder / "app.ini").write_text(_SETTINGS.format(folder=self.folder, port=self.port))
        self._command = [shutil.which(self.program), "--config", str(self.folder / "app.ini")]
        self._env = {"PATH": os.environ["PATH"], "HOME": str(self.folder)}
        owner = ["--username", "acme", "--email", "acme@example.invalid", "--password", PASSWORD, "--admin"]
        for step in (["migrate"], ["admin", "user", "create", *owner, "--must-change-password=false"]):
            subprocess.run([*self._command, *step], env=self._env, check=True, capture_output=True)

    def spawn(self, **options):
        return subprocess.Popen([*self._command, "web"], env=self._env, **options)

    def answers(self):
        try:
            return self.http.get(f"{self.url}/api/healthz", timeout=5).ok
        except requests.RequestException:
            return False

    def add_people(self):
        for login in PEOPLE:
            account = {"username": login, "email": f"{login}@example.invalid", "password": PASSWORD}
            self.ask("POST", "admin/users", must_change_password=False, **account)
        self.token = self.new_token("write:repository", "write:issue", "read:user")

    def new_token(self, *scopes):
        return self.ask("POST", "users/ledger-bot/tokens", "ledger-bot", name=" ".join(scopes), scopes=scopes)["sha1"]

    def ask(self, verb, path, login="acme", **body):
        url = f"{self.url}/api/v1/{path}"
        answer = self.http.request(verb, url, json=body or None, auth=(login, PASSWORD), timeout=60)
        answer.reason = answer.text
        answer.raise_for_status()
        return answer.json() if answer.content else None
