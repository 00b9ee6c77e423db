import pytest

from reviews.actions.pipeline.waking import foreground
from reviews.queries.verify import verify_ledger


@pytest.fixture
def desk(desk):
    """Whatever a test here does is a fact of the journal."""
    with foreground():
        yield desk
    assert verify_ledger() == []
