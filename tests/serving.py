"""A real `serve` or `worker`, in processes of its own. The fixture `server` starts one on the ledger of `cli`."""

import re
import signal
import subprocess
import time
import uuid
from contextlib import suppress
from pathlib import Path

import requests


def eventually(condition, seconds=60, what=""):
    """Gives the condition's first true value."""
    until = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < until, f"waited {seconds} s for {what or condition}"
        time.sleep(0.05)
    return value


def descendants(pid):
    """Every living process below `pid`, with its parent."""
    listing = subprocess.run(["ps", "-A", "-o", "pid=,ppid=,stat="], capture_output=True, text=True, check=True)
    parents = {int(p): int(q) for p, q, state in map(str.split, listing.stdout.splitlines()) if state[0] != "Z"}
    found, level = {}, {pid}
    while level := {child for child, parent in parents.items() if parent in level}:
        found |= {child: parents[child] for child in level}
    return found


def is_alive(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return bool(state) and not state.startswith("Z")


class Service:
    """`Service(cli, "worker")` is ready when it returns, and stops at the end of a `with`."""

    def __init__(self, cli, *args, wait=True):
        self._output = Path(cli.home) / f"service-{uuid.uuid4().hex}.log"
        with self._output.open("a") as output:
            self.process = cli.start(*args, stdout=output, stderr=output, stdin=subprocess.DEVNULL)
        if wait:
            self.wait_until_ready()

    @property
    def log(self):
        """Both of its streams so far."""
        return self._output.read_text()

    def wait_until_ready(self):
        try:
            eventually(lambda: "Ctrl-C" in self.log or self.process.poll() is not None, 120, "the service to start")
            assert self.process.poll() is None, self.log
        except BaseException:
            self.stop()
            raise

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        with suppress(subprocess.TimeoutExpired):
            return self.process.wait(30)
        self.process.kill()
        raise AssertionError(f"It did not stop.\n{self.log}")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


class Server(Service):
    """`url` has no slash at its end. `sign_in_link` is None once an administrator has a password."""

    def __init__(self, cli, *args, port=0, wait=True):
        super().__init__(cli, "serve", "--port", port, *args, wait=wait)

    def wait_until_ready(self):
        super().wait_until_ready()
        self.url = re.search(r"is at (\S+)/ ", self.log)[1]
        link = re.search(r"Sign in once with (\S+)", self.log)
        self.sign_in_link = link and link[1]

    def request(self, method, path, token=None, headers=None, **options):
        headers = ({"Authorization": f"Bearer {token}"} if token else {}) | (headers or {})
        with requests.Session() as session:
            session.trust_env = False  # no proxy stands between a test and its server
            return session.request(method, self.url + path, headers=headers, **{"timeout": 120} | options)

    def get(self, path, token=None, **options):
        return self.request("GET", path, token, **options)

    def sign_in(self):
        """Spends the link, as its page does. Gives the answer, which holds the session's cookie."""
        path = self.sign_in_link.removeprefix(self.url)
        cookies = self.get(path).cookies
        token = {"csrfmiddlewaretoken": cookies["csrftoken"]}
        return self.request("POST", path, data=token, cookies=cookies, allow_redirects=False)
