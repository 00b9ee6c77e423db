"""The stand-in's HTTP side on loopback: credentials, pages, injected faults, and git's own server."""

import base64
import json
import os
import re
import subprocess
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.forges.github import description

ROUTES = []


class Refused(Exception):
    def __init__(self, status, message, *errors):
        self.status, self.body = status, {"message": message} | ({"errors": list(errors)} if errors else {})


def route(verb, template, permission="", status=200):
    """Marks a method as the answer to one operation of GitHub's description."""

    def register(method):
        template_in_full = template if template.startswith("/") else f"/repos/{{owner}}/{{repo}}/{template}".rstrip("/")
        slashes = ".+" if template.startswith("git/") else "[^/]+"
        pattern = re.sub(r"{(\w+)}", lambda name: f"({slashes if name[1] == 'ref' else '[^/]+'})", template_in_full)
        ROUTES.append((verb, template_in_full, re.compile(pattern), permission, status, method))
        return method

    return register


@dataclass
class Fault:
    verb: str
    ending: str  # of the path
    status: int  # 0 ends the connection with no answer
    message: str = "Server Error"
    headers: dict = field(default_factory=dict)
    stored: bool = False  # the request is carried out before the error is sent
    times: int = 1


@dataclass
class Call:
    verb: str
    path: str
    query: dict
    body: dict | None
    login: str = ""
    at: float = field(default_factory=time.monotonic)


class Server:
    token = "stand-in-token-0123456789"

    def __init__(self, folder):
        self.folder, self.lock = folder, threading.RLock()
        self.calls, self.faults, self.misfits = [], [], []
        self.logins = {self.token: "ledger-bot"}
        self.withheld = set()  # permissions, such as "statuses:write"
        self.app_key = None
        self.http = ThreadingHTTPServer(("127.0.0.1", 0), type("Handler", (_Handler,), {"hub": self}))
        self.url = f"http://127.0.0.1:{self.http.server_port}"
        threading.Thread(target=self.http.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.http.shutdown()
        self.http.server_close()

    def fail(self, *args, **options):
        self.faults.append(Fault(*args, **options))

    @property
    def writes(self):
        return [
            call for call in self.calls if call.verb != "GET" and not call.path.endswith(("graphql", "access_tokens"))
        ]

    def fault_for(self, verb, path):
        fault = next((one for one in self.faults if one.times and one.verb == verb and path.endswith(one.ending)), None)
        if fault:
            fault.times -= 1
        return fault

    def api(self, call, authorization):
        self.calls.append(call)
        fault = self.fault_for(call.verb, call.path)
        try:
            answer = self._answer(call, authorization) if not fault or fault.stored else None
        except Refused as refused:
            answer = refused.status, refused.body, {}
        return (fault.status, {"message": fault.message}, fault.headers) if fault else answer

    def _answer(self, call, authorization):
        call.login = self._login(call.path, authorization.partition(" ")[2])
        if call in self.writes and sum(call.at - one.at < 60 for one in self.writes) > 80:
            raise Refused(403, "You have exceeded a secondary rate limit.")
        for verb, template, pattern, permission, status, method in ROUTES:
            if verb == call.verb and (found := pattern.fullmatch(call.path)):
                parts = [int(part) if part.isdigit() and len(part) < 20 else part for part in found.groups()]
                if template.startswith("/repos/"):
                    if "/".join(found.groups()[:2]).lower() != self.slug.lower():
                        break
                    parts = parts[2:]
                if f"{permission}:{'read' if verb == 'GET' else 'write'}" in self.withheld:
                    raise Refused(403, "Resource not accessible by personal access token")
                answer, headers = self._paged(method(self, call, *parts), call.query)
                if description.available() and template != "/graphql":
                    self.misfits += description.misfits(verb, template, call.query, call.body, status, answer)
                return status, answer, headers
        raise Refused(404, "Not Found")

    def _login(self, path, secret):
        if path.endswith(("/installation", "/access_tokens")):
            import jwt

            try:
                return jwt.decode(secret, self.app_key or "", ["RS256"])["iss"]
            except jwt.PyJWTError:
                raise Refused(401, "A JSON web token could not be decoded") from None
        if secret not in self.logins:
            raise Refused(401, "Bad credentials")
        return self.logins[secret]

    def _paged(self, answer, query):
        within = next(
            (key for key in ("statuses", "check_runs", "workflow_runs") if isinstance(answer, dict) and key in answer),
            None,
        )
        items = answer[within] if within else answer
        if not isinstance(items, list):
            return answer, {}
        size, page = min(int(query.get("per_page", 30)), 100), int(query.get("page", 1))
        shown = items[(page - 1) * size : page * size]
        more = {"Link": f'<{self.url}/unused?page={page + 1}>; rel="next"'} if len(items) > page * size else {}
        return (answer | {within: shown} if within else shown), more

    def git_service(self, verb, url, headers, data):
        secret = base64.b64decode(headers.get("Authorization", "").partition(" ")[2]).decode().partition(":")[2]
        if secret not in self.logins:
            return 401, b"", {"WWW-Authenticate": 'Basic realm="GitHub"'}
        if f"contents:{'write' if 'receive-pack' in url.geturl() else 'read'}" in self.withheld:
            return 403, b"", {}
        if fault := self.fault_for(verb, url.path):
            return fault.status, b"", fault.headers
        env = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": self.logins[secret],
            "REQUEST_METHOD": verb,
            "PATH_INFO": url.path,
            "QUERY_STRING": url.query,
            "CONTENT_TYPE": headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": headers.get("Git-Protocol", ""),
        }
        output = subprocess.run(["git", "http-backend"], input=data, env=env, capture_output=True).stdout
        head, _, body = output.partition(b"\r\n\r\n")
        given = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        if url.path.endswith("git-receive-pack"):
            self.calls.append(Call("PUSH", url.path, {}, None))
            self.follow_branches()
        return int(given.pop("Status", "200").split()[0]), body, given


class _Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        url = urlsplit(self.path)
        data = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with self.hub.lock:
            if url.path.startswith("/api/"):
                path = unquote(url.path).removeprefix("/api").removeprefix("/v3")
                call = Call(self.command, path, dict(parse_qsl(url.query)), json.loads(data) if data else None)
                status, answer, headers = self.hub.api(call, self.headers.get("Authorization", ""))
                body = b"" if answer is None else json.dumps(answer).encode()
            else:
                status, body, headers = self.hub.git_service(self.command, url, self.headers, data)
        if not status:
            return
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = handle_any

    def log_message(self, *args):
        pass
