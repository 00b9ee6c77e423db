"""Webhooks and email, sent to servers of the test's own on the loopback address."""

import base64
import hmac
import json
import socket
import socketserver
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Message
from django.contrib.auth.models import User
from django.db import transaction
from django.utils import timezone

from reviews.actions.admin.webhooks import add_webhook, remove_webhook, send_again, send_test
from reviews.actions.decisions.submissions import submit_report
from reviews.actions.decisions.triage import refuse_batch
from reviews.actions.notices import outbox, sending
from reviews.errors import Refusal
from reviews.models import Delivery
from tests.access.world import diff
from tests.desk import report, seen
from tests.factories import ADMIN, RepositoryFactory

LEAK = seen("<!channel> The token & key are logged", 1, "blocker", category="security")


class Receiver(BaseHTTPRequestHandler):
    """Answers with the next of its server's statuses. 0 is no answer at all."""

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.got.append((self.headers, body))
        if status := self.server.statuses.pop(0) if self.server.statuses else 204:
            self.send_response_only(status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
        else:
            self.rfile.read(1)


@pytest.fixture
def mailbox(desk):
    """The messages that a real SMTP server has taken."""
    got = []

    class Keeper(Message):
        def handle_message(self, message):
            got.append(message)

    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    mail = f'[mail]\nhost = "127.0.0.1"\nport = {port}\nsecurity = "none"\nsender = "ledger@example.com"\n'
    (desk.home / "config.toml").write_text(mail)
    for actor in (desk.lead, desk.teammate):
        User.objects.filter(pk=actor.user_id).update(email=f"{actor.name}@example.com")
    server = Controller(Keeper(), "127.0.0.1", port)
    server.start()
    yield got
    server.stop()


@contextmanager
def listening(handler):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.got, server.statuses, server.port = [], [], server.server_address[1]
        server.url = f"http://127.0.0.1:{server.port}/hook"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def receiver(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with listening(Receiver) as server:
        yield server


def told(server):
    outbox.deliver_due()
    return [json.loads(body) for _, body in server.got]


def time_passes():
    Delivery.objects.update(due_at=timezone.now())


def test_a_round_is_told_in_order_and_signed(desk, receiver):
    (desk.home / "config.toml").write_text('public_url = "https://reviews.example.com/"')
    secret = add_webhook(ADMIN, receiver.url).secret
    add_webhook(ADMIN, receiver.url, repository=RepositoryFactory(name="other"))
    desk.say("a", report(LEAK))
    record = desk.review(diff())

    alert, batch, verdict = told(receiver)
    assert (alert["alert"]["title"], batch["findings"], verdict["outcome"]) == (LEAK["title"], 1, "changes_requested")
    assert verdict["url"] == f"https://reviews.example.com/rounds/{record.id}/"
    for headers, body in receiver.got:
        signed = f"{headers['Webhook-Id']}.{headers['Webhook-Timestamp']}.".encode() + body
        signature = hmac.digest(base64.b64decode(secret.removeprefix("whsec_")), signed, "sha256")
        assert headers["Webhook-Signature"] == "v1," + base64.b64encode(signature).decode()
    assert len(told(receiver)) == 3


def test_a_slack_message_cannot_be_made_to_mention_anybody(desk, receiver):
    add_webhook(ADMIN, receiver.url, form="slack", kinds=["security_alert"])
    desk.say("a", report(LEAK))
    desk.review(diff())
    (message,) = told(receiver)
    assert "at app.py:1: &lt;!channel&gt; The token &amp; key are logged" in message["text"]


def test_a_channel_is_not_told_what_an_alert_says_while_somebody_has_yet_to_report(desk, receiver):
    add_webhook(ADMIN, receiver.url)
    desk.use("panel", {"name": "a", "remote": desk.bot.name})
    desk.open(diff(), reports={"early": report(LEAK)})
    alert, assignment = told(receiver)
    assert (alert["kind"], alert["alert"], assignment["account"]) == ("security_alert", None, "bot")
    assert b"logged" not in receiver.got[0][1]


def test_what_is_rolled_back_is_never_told(desk, receiver):
    add_webhook(ADMIN, receiver.url)
    with transaction.atomic():
        desk.review(diff())
        assert Delivery.objects.exists()
        transaction.set_rollback(True)
    assert told(receiver) == []


def test_a_delivery_is_tried_with_growing_pauses_then_given_up_and_can_be_sent_again(desk, receiver):
    webhook = add_webhook(ADMIN, receiver.url)
    receiver.statuses = [307] + [500] * 7
    desk.review(diff())
    for tries, pause in enumerate(outbox.PAUSES, 1):
        assert len(told(receiver)) == len(told(receiver)) == tries
        assert 0.5 * pause < (Delivery.objects.get().due_at - timezone.now()).total_seconds() <= pause
        time_passes()
    told(receiver)
    assert Delivery.objects.values_list("state", "fault").get() == ("failed", "It answered 500.")

    assert send_again(ADMIN, webhook.pk) == 1
    assert (len(told(receiver)), Delivery.objects.get().state) == (9, "sent")
    assert len({headers["Webhook-Id"] for headers, _ in receiver.got}) == 1


def test_two_processes_that_see_one_delivery_send_it_once(desk, receiver):
    add_webhook(ADMIN, receiver.url)
    desk.review(diff())
    for delivery in [Delivery.objects.get(), Delivery.objects.get()]:
        outbox.deliver(delivery)
    assert len(receiver.got) == 1


def test_a_receiver_that_hangs_costs_the_others_one_timeout(desk, receiver, monkeypatch):
    monkeypatch.setattr(sending, "TIMEOUT", 1)
    with listening(Receiver) as hanging:
        hanging.statuses = [0, 0]
        for server in (hanging, receiver):
            add_webhook(ADMIN, server.url, kinds=["round_opened", "verdict"])
        desk.review(diff())
        assert (len(told(receiver)), len(hanging.got)) == (2, 1)


def test_a_test_says_at_once_what_happened_and_a_removed_webhook_gets_nothing(desk, receiver):
    webhook = add_webhook(ADMIN, receiver.url)
    receiver.statuses = [404]
    assert [send_test(ADMIN, webhook.pk).fault for _ in range(2)] == ["It answered 404.", ""]
    desk.review(diff())
    remove_webhook(ADMIN, webhook.pk)
    desk.review(diff(), ticket=8)
    assert [one["kind"] for one in told(receiver)] == ["test", "test"]


@pytest.mark.parametrize(
    "url", ["", "hooks.invalid/a", "ftp://127.0.0.1/", "http://", "http://127.0.0.1:x/", "http://["]
)
def test_only_a_web_address_is_taken(db, url):
    with pytest.raises(Refusal, match="starts with http"):
        add_webhook(ADMIN, url)


def mailed(mailbox):
    outbox.deliver_due()
    return [(one["To"].partition("@")[0], one["Subject"].partition(" in shop")[0]) for one in mailbox]


def test_leads_are_emailed_an_alert_but_one_who_is_reviewing_only_afterwards(desk, mailbox):
    reviewing = desk.member("reviewing", "lead")
    User.objects.filter(pk=reviewing.user_id).update(email="reviewing@example.com")
    desk.use("panel", {"name": "a", "remote": "reviewing"})
    round = desk.open(diff(), reports={"early": report(LEAK)})
    assert mailed(mailbox) == [("lead", "Security alert")]
    assert LEAK["title"] in mailbox[0].get_payload(decode=True).decode()

    submit_report(reviewing, round.assignments.get(reviewer="a"), '{"findings": []}')
    assert mailed(mailbox)[1] == ("reviewing", "Security alert")


def test_a_waiting_batch_reaches_its_author_too_and_an_escalation_only_the_leads(desk, mailbox):
    desk.use("panel", {"name": "a", "command": ["true"], "checkout": False, "required": False})
    round = desk.open(diff(), reports={"lint": report(seen("It is slow", 1, "major"))})
    desk.run(round)
    assert mailed(mailbox) == [("lead", "Findings wait for triage"), ("teammate", "Findings wait for triage")]
    refuse_batch(desk.teammate, round, "It makes no sense")
    assert mailed(mailbox)[2:] == [("lead", "A round needs a lead")]


def test_a_secret_in_a_notice_is_masked(desk, receiver, monkeypatch):
    token = "ghp_" + "Zx8Qw3Lm9Rt5Vb2Nc7Ks4Hd6Jf1Gp0YaEuIo"
    for form in ("json", "slack"):
        add_webhook(ADMIN, receiver.url, form=form)
    desk.open(diff(), reports={"early": report(LEAK | {"title": f"It logs {token} and the ledger-own-key"})})
    monkeypatch.setenv("GITHUB_WEBHOOK_SECRET", "ledger-own-key")
    sent = json.dumps(told(receiver))
    assert sent.count("It logs") == 3
    assert token not in sent and "ledger-own-key" not in sent


def test_the_command_adds_tests_lists_and_removes(cli, receiver):
    cli.env["no_proxy"] = "127.0.0.1"
    assert cli("webhook", "add", receiver.url, "--slack").stdout.startswith("whsec_")
    receiver.statuses = [403]
    assert "It answered 403" in cli("webhook", "test", "1", status=2).stderr
    assert f"127.0.0.1:{receiver.port}  slack  all  1 unsent" in cli("webhook", "list").stdout
    cli("webhook", "remove", "1")
    assert "no webhook 1" in cli("webhook", "test", "1", status=2).stderr
