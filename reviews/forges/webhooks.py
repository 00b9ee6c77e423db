"""Webhooks. Gitea sends GitHub's headers, and nearly its payloads.

A payload only says where to look, so one that is late, repeated or out of order does no harm.
"""

import hashlib
import hmac
import json
import os
from typing import Any
from urllib.parse import parse_qs

from reviews.errors import Forbidden, Refusal
from reviews.forges.clients import settings_of
from reviews.forges.commands.syntax import commands_in
from reviews.forges.incoming.following import make_due
from reviews.models import Forge, GitHubLink

_PULL_ACTIONS = [
    "opened",
    "reopened",
    "synchronize",
    "synchronized",
    "ready_for_review",
    "converted_to_draft",
    "edited",
    "closed",
]


def receive_webhook(forge: Forge, event: str, signature: str, body: bytes) -> list[int]:
    """The pull requests that are now due. This makes no request, so it answers well within GitHub's ten seconds."""
    _check_signature(forge, signature, body)
    try:
        payload = json.loads(parse_qs(body.decode())["payload"][0] if body.startswith(b"payload=") else body)
        slug = payload.get("repository", {}).get("full_name", "")
        link = GitHubLink.objects.on(forge).filter(slug__iexact=slug).first()
        numbers = _concerned(link, event, payload) if link else []
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise Refusal("bad_webhook", f"The body is not a payload of {forge.label}'s.") from None
    for number in numbers:
        assert link
        make_due(link, number)
    return numbers


def _check_signature(forge: Forge, signature: str, body: bytes) -> None:
    variable = settings_of(forge).webhook_secret_env
    if not (secret := os.environ.get(variable, "").strip()):
        raise Forbidden("no_webhook_secret", f"The ledger takes no webhooks until {variable} holds their secret.")
    expected = "sha256=" + hmac.new(secret.encode(), body, hashlib.sha256).hexdigest()
    if not hmac.compare_digest(expected.encode(), signature.encode(errors="replace")):
        raise Forbidden(
            "bad_signature", f"X-Hub-Signature-256 does not match. Give the webhook the secret in {variable}."
        )


def _concerned(link: GitHubLink, event: str, payload: Any) -> list[int]:
    if event == "pull_request" and payload["action"] in _PULL_ACTIONS:
        number = _number(payload["number"])
        return [number] if link.watch or link.pulls.filter(number=number).exists() else []
    if event == "issue_comment" and payload["issue"].get("pull_request"):
        is_new = payload["action"] == "created"
        return [_number(payload["issue"]["number"])] if is_new and commands_in(payload["comment"]["body"]) else []
    if event == "merge_group" or (event == "push" and _is_default(payload)):
        GitHubLink.objects.filter(pk=link.pk).update(poll_at=None)  # the poll reads these branches
        return []
    if event == "status" and payload["state"] != "pending":
        head = payload["sha"]
    elif event == "check_suite" and payload["action"] == "completed":
        head = payload["check_suite"]["head_sha"]
    else:
        return []
    # CI has finished, which a refused head may have been waiting for.
    return list(link.pulls.filter(head=str(head)).exclude(refusal="").values_list("number", flat=True))


def _is_default(push: Any) -> bool:
    return bool(push.get("ref") == f"refs/heads/{push['repository'].get('default_branch')}")


def _number(number: Any) -> int:
    if type(number) is not int or not 0 < number < 10**9:
        raise ValueError(number)
    return number
