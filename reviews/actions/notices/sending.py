"""Sending one notice to a webhook or a mailbox."""

import base64
import hashlib
import hmac
import html
import json
import os
import smtplib
import time

from django.core.mail import EmailMessage, get_connection

from reviews.config import MailSettings
from reviews.models import Webhook
from reviews.queries.events import Notice
from reviews.rules.text import clean, shorten
from reviews.rules.vocabulary import EventKind

TIMEOUT = 10
_TEST = "Review Ledger can reach this webhook."
_SUBJECTS = {
    EventKind.SECURITY_ALERT: "Security alert",
    EventKind.BATCH_WAITING: "Findings wait for triage",
    EventKind.VERDICT: "A round needs a lead",
}


class NotDelivered(Exception):
    """Its text is shown to administrators. It never holds the address, which may itself be a secret."""


class Unreachable(NotDelivered):
    pass


def post_webhook(webhook: Webhook, message_id: str, notice: Notice | None) -> None:
    """Signed as the Standard Webhooks specification has it. Without a notice, it is a test."""
    import requests

    if webhook.form == Webhook.Form.SLACK:
        payload = {"text": _slack_text(notice) if notice else _TEST, "unfurl_links": False}
    else:
        payload = notice.model_dump(mode="json") if notice else {"kind": "test", "text": _TEST}
    body, now = json.dumps(payload), str(int(time.time()))
    key = base64.b64decode(webhook.secret.removeprefix("whsec_"))
    signature = hmac.digest(key, f"{message_id}.{now}.{body}".encode(), hashlib.sha256)
    headers = {
        "Content-Type": "application/json",
        "User-Agent": "review-ledger",
        "Webhook-Id": message_id,
        "Webhook-Timestamp": now,
        "Webhook-Signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        # A redirect would take the notice to an address that no administrator chose. The answer's body is not read.
        sent = requests.post(webhook.url, body, headers=headers, timeout=TIMEOUT, allow_redirects=False, stream=True)
    except requests.Timeout:
        raise Unreachable(f"It did not answer within {TIMEOUT} seconds.") from None
    except requests.exceptions.SSLError:
        raise Unreachable("Its TLS certificate or handshake was not accepted.") from None
    except (OSError, ValueError):
        raise Unreachable("No connection could be made.") from None
    sent.close()
    if not 200 <= sent.status_code < 300:
        raise NotDelivered(f"It answered {sent.status_code}.")


def send_email(mail: MailSettings, address: str, notice: Notice) -> None:
    server = get_connection(
        "django.core.mail.backends.smtp.EmailBackend",
        host=mail.host,
        port=mail.port or {"starttls": 587, "tls": 465, "none": 25}[mail.security],
        username=mail.username,
        password=os.environ.get(mail.password_env, ""),
        use_tls=mail.security == "starttls",
        use_ssl=mail.security == "tls",
        timeout=TIMEOUT,
    )
    # The subject holds none of a reviewer's words: it shows on lock screens, and is a header.
    subject = f"{_SUBJECTS[notice.kind]} in {notice.repository}, {notice.seat}"
    lines = [
        shorten(notice.text, 2_000),
        f"Reported by: {notice.alert.reviewer}" if notice.alert else "",
        f"Change: {notice.title} ({notice.head[:10]})",
        notice.url or f"review-ledger show {notice.round_id}",
    ]
    try:
        EmailMessage(subject, "\n\n".join(filter(None, lines)), mail.sender, [address], connection=server).send()
    except (smtplib.SMTPRecipientsRefused, smtplib.SMTPDataError, ValueError) as error:
        raise NotDelivered(clean(f"The mail was refused: {error}")) from None
    except OSError as error:
        raise Unreachable(clean(f"The mail server cannot be used: {error}")) from None


def _slack_text(notice: Notice) -> str:
    """Slack acts on what is between angle brackets, such as a mention of everybody, so those are escaped."""
    text, title = (
        html.escape(shorten(" ".join(words.split()), 1_000), quote=False) for words in (notice.text, notice.title)
    )
    return f"{text}\n<{notice.url}|{title or 'Open the round'}>" if notice.url else f"{text}\n{title}"
