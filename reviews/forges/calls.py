"""The forges' answers to what the core asks in `reviews.actions.forge`."""

from reviews.actions.forge import Chore
from reviews.forges.fetching import fetch_for, fetch_newest
from reviews.forges.incoming.following import follow
from reviews.forges.incoming.polling import poll
from reviews.forges.incoming.reading import prepare_pull
from reviews.forges.outgoing.closing import close_pull
from reviews.forges.outgoing.delivery import deliver
from reviews.forges.outgoing.outbox import publish
from reviews.forges.outgoing.pushing import next_push, push_due, push_objection
from reviews.forges.outgoing.retiring import publish_retirement
from reviews.forges.reviewing.waiting import reviewer_on


class Forges:
    chores: list[Chore] = [(deliver, 1), (follow, 1), (poll, 5)]

    publish = staticmethod(publish)
    publish_retirement = staticmethod(publish_retirement)
    close = staticmethod(close_pull)
    offer_fix = staticmethod(push_objection)
    next_push = staticmethod(next_push)
    prepare = staticmethod(prepare_pull)
    fetch = staticmethod(fetch_for)
    fetch_newest = staticmethod(fetch_newest)
    push = staticmethod(push_due)
    reviewer = staticmethod(reviewer_on)
