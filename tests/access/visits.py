"""Every route and page, with who may use it. A new one needs a line here, or the walk fails.

A path or a body may name the things of `world.py` in braces. Each visit starts from the same ledger.
"""

from typing import NamedTuple

from reviews.analytics.catalogue import TOPICS
from tests.api_client import DIFF

ADMINS = {"admin"}
LEADS = ADMINS | {"lead"}  # who are people
PEOPLE = LEADS | {"teammate"}  # who are reviewers or more
REVIEWERS = PEOPLE | {"bot"}
VIEWERS = REVIEWERS | {"viewer"}
ACCOUNTS = VIEWERS | {"outsider"}
ANYBODY = ACCOUNTS | {"stranger"}


class Visit(NamedTuple):
    request: str
    allowed: set[str]  # a bot is never let into a page
    body: dict | None = None
    status: int | None = None  # for those who are allowed, where it is a refusal for another cause


WHY = {"reason": "It was agreed"}
SHOP, SEAT = "/api/v1/repositories/shop/", "/api/v1/repositories/shop/seats/review/7/"
FORMATS = ("json", "md", "sarif", "csv", "intoto")
TICKET = "/repositories/shop/tickets/7/"

API = [
    Visit("GET /api/v1/schema/", ANYBODY),
    Visit("GET /api/v1/docs/", ANYBODY),
    Visit("GET /api/v1/nothing/", ANYBODY, status=404),
    Visit("GET /api/v1/me/", ACCOUNTS),
    Visit("POST /api/v1/commands/seats.dossier/", VIEWERS, {"arguments": ["shop", "review/7"]}),
    Visit("POST /api/v1/commands/sent.holdings/", REVIEWERS, {"arguments": ["shop"]}),
    Visit("POST /api/v1/commands/seats.retire/", LEADS, {"arguments": ["shop", "review/7", "Agreed"]}),
    Visit("GET /api/v1/policies/", ACCOUNTS),
    Visit("GET /api/v1/policies/test/", ACCOUNTS),
    Visit("GET /api/v1/events/", ACCOUNTS),
    Visit("GET /api/v1/events/?repository=shop", VIEWERS),
    Visit("GET /api/v1/repositories/", ACCOUNTS),
    Visit("POST /api/v1/repositories/", ADMINS, {"name": "new"}),
    Visit(f"GET {SHOP}", VIEWERS),
    Visit(f"PATCH {SHOP}", LEADS, {"commands_on_forks": True}),
    Visit(f"GET {SHOP}tickets/", VIEWERS),
    Visit(f"POST {SHOP}tickets/", REVIEWERS, {"title": "New"}),
    Visit(f"GET {SHOP}tickets/7/", VIEWERS),
    Visit(f"GET {SHOP}seats/", VIEWERS),
    Visit(f"GET {SEAT}", VIEWERS),
    Visit(f"GET {SHOP}seats/review/11/", VIEWERS),
    Visit(f"POST {SEAT}retire/", LEADS, WHY),
    Visit(f"POST {SEAT}vacate/", LEADS, WHY),
    Visit(f"POST {SEAT}replace/", PEOPLE, WHY | {"old": "{artifact}", "new": "{artifact}"}, status=400),
    Visit("GET /api/v1/rounds/", ACCOUNTS),
    Visit("POST /api/v1/rounds/", REVIEWERS, {"repository": "shop", "ticket": 99, "policy": "test", "diff": DIFF}),
    Visit("GET /api/v1/rounds/{closed}/", VIEWERS),
    Visit("GET /api/v1/rounds/{running}/?wait=0.01", VIEWERS),
    Visit("GET /api/v1/rounds/{closed}/approval/", VIEWERS, status=409),
    Visit("POST /api/v1/rounds/{running}/cancel/", REVIEWERS),
    Visit("POST /api/v1/rounds/{escalated}/retry/", REVIEWERS),
    Visit("GET /api/v1/rounds/{waiting}/triage/", VIEWERS),
    Visit("GET /api/v1/rounds/{running}/triage/", VIEWERS),
    Visit("POST /api/v1/rounds/{waiting}/triage/", PEOPLE),
    Visit("POST /api/v1/rounds/{waiting}/triage/", PEOPLE, {"decision": "refuse"}),
    Visit("POST /api/v1/rounds/{waiting}/triage/split/", PEOPLE, {"finding": "i1-F1", "sources": [1]}),
    Visit("POST /api/v1/rounds/{waiting}/triage/merge/", PEOPLE, {"findings": ["i1-F1", "i1-F2"]}),
    Visit("POST /api/v1/rounds/{closed}/override/", LEADS, WHY),
    Visit("POST /api/v1/rounds/{closed}/void/", LEADS, WHY),
    Visit("POST /api/v1/rounds/{closed}/grant/", LEADS, WHY),
    Visit("POST /api/v1/rounds/{escalated}/settle/", LEADS, WHY | {"choice": "merge"}),
    Visit("POST /api/v1/rounds/{unanswered}/audit/", PEOPLE, WHY | {"finding": "i1-F1", "accepted": True}),
    Visit("GET /api/v1/findings/", ACCOUNTS),
    Visit("GET /api/v1/findings/?round={closed}", ACCOUNTS),
    Visit("GET /api/v1/findings/?round={running}", ACCOUNTS),
    Visit("GET /api/v1/deferred/", ACCOUNTS),
    Visit("GET /api/v1/rounds/{closed}/findings/i1-F1/", VIEWERS),
    Visit("POST /api/v1/rounds/{closed}/findings/i1-F1/resolutions/", REVIEWERS, {"kind": "superseded"}),
    Visit("POST /api/v1/rounds/{closed}/findings/i1-F2/deferral/", PEOPLE, {"choice": "accept"}),
    Visit("GET /api/v1/work-items/", ACCOUNTS),
    Visit("POST /api/v1/work-items/{work_item}/marks/", REVIEWERS, {"mark": "under_way"}),
    Visit("POST /api/v1/work-items/{work_item}/marks/", LEADS, WHY | {"mark": "waived"}),
    Visit("POST /api/v1/rounds/{closed}/github/merge/", LEADS, status=409),
    Visit("POST /api/v1/rounds/{closed}/github/issues/", PEOPLE, {"finding": "i1-F1"}, status=409),
    Visit("GET /api/v1/github/deliveries/", ACCOUNTS),
    Visit("POST /api/v1/github/deliveries/{delivery}/retry/", LEADS | {"bot"}, status=409),
    Visit("POST /api/v1/github/webhook/", set()),  # it takes a signature, and no token
    *(Visit(f"GET /api/v1/reports/{topic}/", ACCOUNTS) for topic in TOPICS),
    Visit("GET /api/v1/reports/replay/?under=gate", ACCOUNTS),
    Visit("GET /api/v1/reports/outcomes/rows/?repository=shop&figure={figure}", VIEWERS),
    Visit(f"POST {SHOP}merges/", REVIEWERS, {"name": "#1", "head": "0" * 40}),
    *(Visit(f"GET /api/v1/rounds/{{running}}/export/?format={one}", VIEWERS) for one in FORMATS),
    Visit(f"GET {SHOP}seats/review/11/export/", VIEWERS),
    Visit(f"GET {SHOP}tickets/7/export/", VIEWERS),
    Visit("GET /api/v1/export/", ACCOUNTS),
    Visit("GET /api/v1/checkpoints/", ACCOUNTS),
    Visit("POST /api/v1/verify/", ACCOUNTS),
    Visit("GET /api/v1/assignments/", ACCOUNTS),
    Visit("GET /api/v1/assignments/{bots_assignment}/", {"bot"}),
    Visit("GET /api/v1/assignments/{bots_assignment}/packet/", {"bot"}),
    Visit("PUT /api/v1/assignments/{bots_assignment}/report/", {"bot"}, {"findings": []}),
    Visit("PUT /api/v1/assignments/{bots_report}/addendum/", {"bot"}, {"findings": [{"title": "One more"}]}),
]

PAGES = [
    Visit("GET /", ACCOUNTS),
    Visit("GET /sign-in/", ANYBODY),
    Visit("GET /sign-in/spent/", ACCOUNTS),
    *(Visit(one, set()) for one in ("GET /sso/start/", "GET /sso/callback/", "POST /sso/connect/")),  # not set up
    Visit("POST /sign-out/", ACCOUNTS),
    Visit("POST /drafts/", ACCOUNTS, {"draft": "/open/", "text": "Half a thought"}),
    Visit("GET /rounds/{closed}/github/merge/", LEADS),
    Visit("POST /rounds/{closed}/github/merge/", LEADS, WHY, status=400),
    Visit("POST /rounds/{closed}/github/file/i1-F1/", PEOPLE, status=409),
    Visit("POST /github/deliveries/{delivery}/retry/", LEADS, status=409),
    Visit("GET /repositories/shop/github/connect/", ADMINS),
    Visit("POST /repositories/shop/github/connect/", ADMINS, {"name": "no name"}, status=400),
    Visit("GET /repositories/shop/github/mode/", LEADS),
    Visit("POST /repositories/shop/github/mode/", LEADS, {"mode": "shadow"}),
    Visit("GET /open/", ACCOUNTS),
    Visit("GET /rounds/", ACCOUNTS),
    Visit("GET /rounds/{closed}/", VIEWERS),
    Visit("GET /rounds/{running}/", VIEWERS),
    Visit("GET /rounds/{running}/progress/", VIEWERS),
    Visit("GET /rounds/{closed}/reports/{report}/", VIEWERS),
    Visit("GET /rounds/{running}/reports/{early_report}/", VIEWERS, status=409),
    Visit("GET /rounds/{running}/changes/", VIEWERS),
    Visit("GET /rounds/{running}/changes/file/?path=app.py", VIEWERS),
    Visit("GET /rounds/{waiting}/triage/", VIEWERS),
    Visit("GET /rounds/{running}/triage/", VIEWERS),
    Visit("POST /rounds/{waiting}/triage/", PEOPLE, {"do": "submit", "version": "{appearance}"}),
    Visit("POST /rounds/{waiting}/triage/drafts/", PEOPLE, {"route:i1-F1": "drop"}),
    Visit("POST /rounds/{waiting}/triage/discard/", PEOPLE),
    Visit("GET /rounds/{waiting}/triage/{appearance}/", VIEWERS),
    Visit("GET /rounds/{unanswered}/audit/", VIEWERS),
    Visit("GET /rounds/{unanswered}/audit/i1-F1/", VIEWERS),
    Visit("POST /rounds/{unanswered}/audit/i1-F1/answer/", PEOPLE, WHY | {"answer": "accepted"}),
    Visit("POST /rounds/{escalated}/retry/", PEOPLE),
    Visit("POST /rounds/{running}/cancel/", PEOPLE, WHY),
    Visit("POST /rounds/{closed}/override/", LEADS, WHY),
    Visit("POST /rounds/{escalated}/settle/", LEADS, WHY | {"choice": "hold"}),
    Visit("POST /rounds/{closed}/void/", LEADS, WHY),
    Visit("POST /rounds/{closed}/grant/", LEADS, WHY),
    Visit("POST /rounds/{closed}/addendum/", LEADS, {"reviewer": "a", "text": "findings:\n- title: One more"}),
    Visit("GET /findings/", ACCOUNTS),
    Visit("GET /findings/?q=is", ACCOUNTS),
    Visit("GET /findings/deferred/", ACCOUNTS),
    Visit("GET /findings/{feature}/", VIEWERS),
    Visit("POST /findings/{feature}/resolve/", PEOPLE, {"kind": "superseded"}),
    Visit("POST /findings/{deferred}/deferral/", PEOPLE, {"choice": "accept"}),
    Visit("GET /repositories/shop/", VIEWERS),
    Visit("POST /repositories/shop/", LEADS, {"commands_on_forks": "on"}),
    Visit("GET /repositories/shop/open/", PEOPLE),
    Visit("POST /repositories/shop/open/?kind=diff", PEOPLE, {"policy": "test", "text": DIFF}),
    Visit(f"GET {TICKET}", VIEWERS),
    Visit("GET /repositories/shop/tickets/11/", VIEWERS),
    Visit(f"POST {TICKET}edit/", PEOPLE, {"title": "New"}),
    Visit(f"POST {TICKET}work/1/", PEOPLE, {"kind": "under_way"}),
    Visit(f"POST {TICKET}seats/review/retire/", LEADS, WHY),
    Visit(f"POST {TICKET}seats/review/vacate/", LEADS, WHY),
    Visit(f"GET {TICKET}seats/review/replace/", PEOPLE),
    Visit("GET /reports/", ACCOUNTS),
    *(Visit(f"GET /reports/{topic}/", ACCOUNTS) for topic in TOPICS),
    Visit("GET /reports/outcomes/rows/?repository=shop&figure={figure}", VIEWERS),
    Visit("GET /reports/export/?format=md", ACCOUNTS),
    # The walk makes its link to GitHub outside the journal, and a ledger that does not verify is not signed.
    Visit("GET /reports/export/audit-pack.zip?quarter=2025-Q1&repository=shop", LEADS, status=409),
    Visit("GET /reports/verify/ledger.pem", ACCOUNTS),
    Visit("GET /reports/verify/checkpoints.jsonl", ACCOUNTS),
    Visit("GET /rounds/{running}/export.intoto", VIEWERS),
    Visit("POST /reports/verify/", ACCOUNTS),
    Visit("GET /rounds/{running}/export.json", VIEWERS),
    Visit("GET /seats/{seat}/dossier", VIEWERS),
    Visit("GET /tickets/{ticket}/work-items.zip", VIEWERS),
    Visit("GET /settings/", ACCOUNTS),
    Visit("GET /settings/repositories/", ACCOUNTS),
    Visit("POST /settings/repositories/", ADMINS, {"name": "new"}),
    Visit("GET /settings/policies/", ACCOUNTS),
    Visit("GET /settings/reviewers/", ACCOUNTS),
    Visit("POST /settings/reviewers/", ADMINS, {"policy": "test", "reviewer": "bot"}),
    Visit("GET /settings/account/", ACCOUNTS),
    Visit("GET /assignments/{assignment}/", {"teammate"}),
    Visit("POST /assignments/{assignment}/", {"teammate"}, {"do": "report", "report-summary": "I read it all"}),
    Visit("GET /settings/people/", ACCOUNTS),
    Visit("POST /settings/people/", ADMINS, {"form": "person", "person-name": "newcomer"}),
    Visit("POST /settings/people/", LEADS, {"form": "role", "account": "viewer", "repository": "shop", "role": "lead"}),
    Visit("GET /settings/people/{account}/", ADMINS),
    Visit("POST /settings/people/{account}/", ADMINS, {"form": "reset"}),
    Visit("POST /settings/people/{account}/", ADMINS, {"form": "account", "admin": "on"}),
    Visit("GET /settings/tokens/", ACCOUNTS),
    Visit(
        "POST /settings/tokens/",
        LEADS,
        {"form": "bot", "bot-name": "ci", "bot-repository": "shop", "bot-role": "lead", "bot-days": 1},
    ),
    Visit("POST /settings/tokens/", ADMINS, {"form": "bot", "bot-name": "bot", "bot-role": "lead", "bot-days": 1}),
    Visit(
        "POST /settings/tokens/",
        VIEWERS,
        {"form": "own", "own-repository": "shop", "own-role": "viewer", "own-days": 1},
    ),
    Visit("POST /settings/tokens/{token}/revoke/", LEADS),
    Visit("GET /settings/webhooks/", ADMINS),
    Visit("POST /settings/webhooks/", ADMINS, {"url": "http://127.0.0.1/unused", "form": "json", "kinds": "verdict"}),
    Visit("POST /settings/webhooks/{webhook}/", ADMINS, {"do": "remove"}),
]
