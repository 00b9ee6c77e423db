"""Reading a request's body and query. Whatever is wrong with them is refused by its field or limit."""

import json
import re
from typing import Annotated, Any, ClassVar, NoReturn, TypeVar

from django.http import HttpRequest
from pydantic import ConfigDict, Field, ValidationError

from reviews.config import load_config
from reviews.errors import Refusal, TooLarge
from reviews.rules.changes.criteria import TicketKey
from reviews.rules.text import decode
from reviews.rules.values import Setting, explain

Id = Annotated[int, Field(ge=1, le=2**53)]
TicketNumber = Annotated[int, Field(ge=1, le=2**31 - 1)]
TicketName = TicketNumber | TicketKey
Name = Annotated[str, Field(min_length=1, max_length=255)]
Prose = Annotated[str, Field(max_length=100_000)]

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_LONGEST_NUMBER = 30


class Input(Setting):
    """A body or a query. A key that it does not know is refused, so a misspelling never passes for a default."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    limit_setting: ClassVar[str] = "request_bytes"


class ReasonRequest(Input):
    reason: Prose = Field(description="Why, for the record.")


Shape = TypeVar("Shape", bound=Input)


def read_text(request: HttpRequest, setting: str, *, escaped: bool = False) -> str:
    """With `escaped`, the limit is on a text inside JSON, which its reader checks exactly. This leaves it room."""
    limits = load_config().limits
    limit = getattr(limits, setting)
    most = 2 * limit + limits.request_bytes if escaped else limit
    declared = request.META.get("CONTENT_LENGTH") or "0"
    if (declared.isdecimal() and int(declared[:_LONGEST_NUMBER]) > most) or len(data := request.read(most + 1)) > most:
        raise TooLarge("The body's size in bytes", setting, limit)
    return decode(data)


def read_body(request: HttpRequest, shape: type[Shape]) -> Shape:
    """JSON, whatever the Content-Type says. No body is an empty object."""
    text = read_text(request, shape.limit_setting, escaped=shape.limit_setting != Input.limit_setting)
    try:
        data = json.loads((text.strip() and text) or "{}", parse_int=_integer, parse_constant=_refuse_constant)
    except json.JSONDecodeError as error:
        raise Refusal("malformed_json", f"The body is not valid JSON: {error}.") from None
    except RecursionError:
        raise _too_deep() from None
    if not isinstance(data, dict):
        _check(data, "the body", 1)
        raise Refusal("invalid_request", "The body must be a JSON object.")
    return _validated(shape, data)


def read_query(request: HttpRequest, shape: type[Shape]) -> Shape:
    if repeated := [name for name, values in request.GET.lists() if len(values) > 1]:
        raise Refusal("invalid_request", f"{repeated[0]}: it is given more than once.")
    return _validated(shape, request.GET.dict())


def _validated(shape: type[Shape], data: dict[str, Any]) -> Shape:
    _check(data, "", 1)
    try:
        return shape.model_validate(data)
    except ValidationError as error:
        raise Refusal("invalid_request", explain(error)) from None


def _check(value: Any, place: str, depth: int) -> None:
    most = load_config().limits.report_depth
    pending = [(value, place, depth)]
    while pending:
        value, place, depth = pending.pop()
        # The pattern takes a quarter of a second over a diff at the limit, and most are ASCII.
        suspect = isinstance(value, str) and ("\0" in value or not value.isascii())
        if suspect and (found := _UNSTORABLE.search(value)):
            what = "a NUL character" if found[0] == "\0" else "a lone surrogate"
            raise Refusal("invalid_request", f"{place}: it has {what} at position {found.start()}.")
        if isinstance(value, dict | list) and depth > most:
            raise _too_deep()
        if isinstance(value, dict):
            pending += [(key, f"a key of {place or 'the request'}", depth) for key in value]
            pending += [(item, f"{place}.{key[:50]}".lstrip("."), depth + 1) for key, item in value.items()]
        elif isinstance(value, list):
            pending += [(item, f"{place}[{at}]", depth + 1) for at, item in enumerate(value) if _may_hold_text(item)]


def _may_hold_text(value: Any) -> bool:
    return isinstance(value, str | dict | list)


def _integer(digits: str) -> int:
    """An endless number is cut to one that is still out of range, so that its field is the one to refuse it."""
    return int(digits[:_LONGEST_NUMBER])


def _refuse_constant(word: str) -> NoReturn:
    raise Refusal("malformed_json", f"The body is not valid JSON: {word} is no number.")


def _too_deep() -> TooLarge:
    return TooLarge("The depth of the body's nesting", "report_depth", load_config().limits.report_depth)
