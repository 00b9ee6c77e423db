import pytest

from tests.e2e.conftest import browser  # noqa: F401
from tests.ops.conftest import postgresql  # noqa: F401
from tests.sign_on.provider import Gitea


@pytest.fixture(scope="module")
def gitea():
    if reason := Gitea.missing():
        pytest.skip(reason)
    with Gitea() as server:
        yield server
