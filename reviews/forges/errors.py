"""How a call to a forge fails. The codes that start with `github_` are part of the API, and serve every forge."""

from reviews.errors import Refusal


class ForgeError(Refusal):
    """The forge said no, and would say so again. `said` is its own wording."""

    def __init__(self, code: str, message: str, status: int = 0, said: str = "") -> None:
        super().__init__(code, message)
        self.status, self.said = status, said


class Unavailable(Refusal):
    """It may work later. A write that ends like this may have been stored all the same."""

    def __init__(self, message: str, *, wait: float = 0, code: str = "github_unavailable") -> None:
        super().__init__(code, message)
        self.wait = wait


class RateLimited(Unavailable):
    def __init__(self, forge: str, wait: float) -> None:
        message = f"{forge}'s rate limit is reached. It allows another try in {wait:.0f} seconds."
        super().__init__(message, wait=wait, code="github_rate_limit")
