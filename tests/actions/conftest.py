import pytest

from tests.desk import report, seen


@pytest.fixture
def first(desk):
    """A round that requested changes for i1-F1, on line 10."""
    desk.say("a", report(seen()))
    return desk.review()
