from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from reviews.actions.receipts import forget_old_receipts
from reviews.models import Receipt, Round, Ticket
from tests.api_client import DIFF, Api

OPEN = {"repository": "shop", "ticket": 7, "policy": "test", "diff": DIFF, "again": True}
TICKETS = "repositories/shop/tickets/"


def test_the_same_key_gives_the_same_answer_and_another_body_is_refused(desk):
    api = Api.of(desk.bot)
    first = api.send("POST", "rounds/", OPEN, Idempotency_Key="k")
    desk.run(Round.objects.get())
    again = api.send("POST", "rounds/", dict(reversed(OPEN.items())), Idempotency_Key="k")
    assert (again.status_code, again.content, again["Location"]) == (202, first.content, first["Location"])
    assert again["Idempotent-Replayed"] == "true"
    assert api.post("rounds/", OPEN | {"ticket": 8}, 422, Idempotency_Key="k")["code"] == "idempotency_key_reused"
    assert Round.objects.count() == 1


def test_a_key_is_one_tokens_for_a_day_and_a_refusal_does_not_spend_it(desk):
    bot, person = Api.of(desk.bot), Api.of(desk.teammate)
    bot.post("repositories/none/tickets/", status=404, Idempotency_Key="k")
    numbers = [api.post(TICKETS, Idempotency_Key="k")["number"] for api in (bot, person, bot)]
    assert numbers[0] == numbers[2] != numbers[1]
    Receipt.objects.filter(token__user=desk.bot.user_id).update(created_at=timezone.now() - timedelta(hours=25))
    forget_old_receipts()
    assert bot.post(TICKETS, Idempotency_Key="k")["number"] not in numbers
    assert person.post(TICKETS, Idempotency_Key="k")["number"] == numbers[1]


@pytest.mark.django_db(transaction=True)
def test_requests_at_once_with_one_key_write_once(desk):
    secret = Api.of(desk.bot).secret

    def create(_):
        try:
            return Api(secret).post(TICKETS, Idempotency_Key="k")["number"]
        finally:
            connection.close()

    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(create, range(8))) == {Ticket.objects.get().number}
