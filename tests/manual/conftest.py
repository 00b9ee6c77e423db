from tests.forges.conftest import gitea, gitea_server, hub  # noqa: F401
from tests.ops.conftest import postgresql  # noqa: F401
