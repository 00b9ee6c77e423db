"""Refusals. Pages, API and command line each translate these in one place."""


class Refusal(Exception):
    """Something was not done, for a cause that the caller can mend. `code` is stable; the message is for people.

    Pages and the API show the message too, so it names no option. `usage` says how to mend it on the command line.
    """

    def __init__(self, code: str, message: str, *, usage: str = "") -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.usage = usage

    @property
    def with_usage(self) -> str:
        return f"{self.message} {self.usage}" if self.usage else self.message


class NotFound(Refusal):
    """It does not exist, or the caller may not know that it does."""


class Unauthenticated(Refusal):
    """The caller has not shown who they are."""


class Forbidden(Refusal):
    """The caller's role does not allow it."""


class Conflict(Refusal):
    """The request is sound, but the ledger's present state rules it out."""


class PersonNeeded(Conflict):
    """Only a person's decision lets this go on."""


class TooLarge(Refusal):
    def __init__(self, what: str, setting: str, limit: int) -> None:
        super().__init__("limit_exceeded", f"{what} is over the limit of {limit:,} (limits.{setting} in config.toml).")


class Throttled(Refusal):
    def __init__(self, what: str, setting: str, limit: int, seconds: int) -> None:
        where = f"limits.{setting} in config.toml"
        super().__init__("throttled", f"Too many {what}: the limit is {limit:,} ({where}). Try again in {seconds} s.")
        self.seconds = seconds


class MalformedReport(Refusal):
    def __init__(self, message: str) -> None:
        super().__init__("malformed_report", message)


class FailedReport(Refusal):
    """The report is well formed, and says that its tool did not do the job."""

    def __init__(self, message: str) -> None:
        super().__init__("failed_report", message)
