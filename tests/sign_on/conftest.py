from tests.e2e.conftest import browser  # noqa: F401
from tests.forges.gitea.server import gitea_server  # noqa: F401
from tests.ops.conftest import postgresql  # noqa: F401
