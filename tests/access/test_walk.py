"""Every route and page, as a stranger, an outsider, a viewer, a reviewer, a lead, a bot and an administrator."""

import re
from collections import defaultdict
from copy import deepcopy

import pytest
from django.contrib.auth.models import User
from django.db import connection, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import URLResolver, get_resolver, resolve

from reviews.models import GitHubLink
from tests.access.visits import ANYBODY, API, LEADS, PAGES
from tests.access.world import ALERTED, PRIVATE, UNRELEASED, build_world
from tests.api_client import Api

_WRITE = re.compile(r'(INSERT INTO|UPDATE|DELETE FROM) "(?!django_session|reviews_token" SET "used_at")')


def routes(patterns, prefix=""):
    for one in patterns:
        if isinstance(one, URLResolver):
            yield from routes(one.url_patterns, prefix + str(one.pattern))
        else:
            yield prefix + str(one.pattern), one.callback


def filled(value, things):
    if isinstance(value, dict):
        return {key: filled(one, things) for key, one in value.items()}
    return value.format_map(things) if isinstance(value, str) else value


def test_every_route_has_a_visit():
    visited = defaultdict(set)
    for visit in API + PAGES:
        method, path = filled(visit.request, defaultdict(lambda: 1)).split()
        visited[resolve(path.partition("?")[0]).route].add(method.lower())
    missing = []
    for route, view in routes(get_resolver().url_patterns):
        methods = {one for one in ("get", "post", "put", "patch", "delete") if hasattr(getattr(view, "cls", 0), one)}
        if not visited[route] or methods - visited[route]:
            missing.append(route)
    assert missing == [], "Add these to tests/access/visits.py"


def _caller(name, actor, on_pages):
    api = Api.of(actor) if actor else Api("")
    if not on_pages:
        return api.send
    signed_in = Client()
    if actor and not actor.is_bot:
        signed_in.force_login(User.objects.get(pk=actor.user_id))

    def send(method, path, body):
        # A bot has only its token to show. Cookies are copied, since a visit may sign out.
        browser = Client(headers={"Authorization": f"Bearer {api.secret}"} if name == "bot" else {})
        browser.cookies = deepcopy(signed_in.cookies)
        return browser.post(path, body) if method == "POST" else browser.get(path)

    return send


def _faults(name, visit, allowed, response, queries):
    status = response.status_code
    text = response.getvalue().decode(errors="replace")
    turned_away = status in (401, 403, 404) or response.get("Location", "").startswith("/sign-in/?next=")
    if allowed and not (status == visit.status if visit.status else status < 400 and not turned_away):
        yield f"is allowed, and got {status}: {text[:200] if 'json' in response['Content-Type'] else ''}"
    if not allowed and not turned_away:
        yield f"is not allowed, and got {status}"
    if not allowed and any(_WRITE.match(query["sql"]) for query in queries):
        yield "is not allowed, and wrote to the database"
    if name in ("outsider", "stranger") and (PRIVATE in text or ("shop" in text and _unasked(visit))):
        yield "learned of the repository"
    # Cancelling closes the review stage. An alert is for leads, and the bot is a lead who has yet to report.
    if visit.request.startswith("GET") and (UNRELEASED in text or (ALERTED in text and name not in LEADS)):
        yield "saw a report before its review stage closed"
    if "script-src 'self';" not in response["Content-Security-Policy"]:
        yield "got no content security policy"


def _unasked(visit):
    """The description's fixed examples are about a shop too."""
    return "shop" not in f"{visit.request} {visit.body}" and not visit.request.endswith(("/schema/", "/docs/"))


@pytest.mark.parametrize("visits", [API, PAGES], ids=["api", "pages"])
def test_everybody_gets_what_their_role_allows_and_no_more(desk, visits):
    cast, things = build_world(desk)
    # In shadow mode, so that a visit that is let in stops short of GitHub.
    link = GitHubLink.objects.create(repository=desk.repository, slug="example/shop", watch=False)
    things["delivery"] = link.deliveries.create(kind="status", state="failed", note=PRIVATE).pk
    things["figure"] = re.search(r'figure=([^"]+)', Api.of(desk.lead).send("GET", "reports/outcomes/").text)[1]
    faults = []
    for name in sorted(ANYBODY):
        send = _caller(name, cast.get(name), visits is PAGES)
        for visit in visits:
            allowed = ("stranger" if visits is PAGES and name == "bot" else name) in visit.allowed
            with transaction.atomic(), CaptureQueriesContext(connection) as queries:
                response = send(*filled(visit.request, things).split(), filled(visit.body, things))
                faults += [f"{visit.request}: {name} {one}" for one in _faults(name, visit, allowed, response, queries)]
                transaction.set_rollback(True)
    assert not faults, "\n".join(faults)
