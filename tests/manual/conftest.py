from tests.forges.conftest import hub  # noqa: F401
from tests.ops.conftest import postgresql  # noqa: F401
