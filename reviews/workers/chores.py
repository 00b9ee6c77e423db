"""What every process that has workers does periodically, each in a thread of its own.

Several hosts run the same chore at the same moment, so a chore claims a row before it acts on it.
"""

from collections.abc import Callable

from reviews.actions.receipts import forget_old_receipts
from reviews.forges.github.incoming.following import follow
from reviews.forges.github.incoming.polling import poll
from reviews.forges.github.outgoing.delivery import deliver
from reviews.workers.outbox import deliver_due, forget_old_deliveries
from reviews.workers.sweeping import sweep

# A function, and the seconds between the end of one run and the start of the next.
CHORES: list[tuple[Callable[[], object], float]] = [
    (sweep, 2),
    (deliver, 1),
    (follow, 1),
    (poll, 5),
    (deliver_due, 1),
    (forget_old_deliveries, 3_600),
    (forget_old_receipts, 600),
]
