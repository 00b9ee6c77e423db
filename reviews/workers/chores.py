"""What every process that has workers does periodically, each in a thread of its own.

Several hosts run the same chore at the same moment, so a chore claims a row before it acts on it.
"""

from reviews.actions.forge import Chore, forge
from reviews.actions.notices.outbox import deliver_due, forget_old_deliveries
from reviews.actions.receipts import forget_old_receipts
from reviews.workers.sweeping import sweep

CHORES: list[Chore] = [
    (sweep, 2),
    *forge().chores,
    (deliver_due, 1),
    (forget_old_deliveries, 3_600),
    (forget_old_receipts, 600),
]
