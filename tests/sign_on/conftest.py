from tests.e2e.conftest import browser  # noqa: F401
from tests.ops.conftest import postgresql  # noqa: F401
from tests.sign_on.provider import gitea_server  # noqa: F401
