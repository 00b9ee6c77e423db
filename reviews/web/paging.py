"""Pages of a list. Nothing is counted, so a long list costs no more than a short one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest

PAGE_SIZE = 50


@dataclass
class Page:
    """`parts/pager.html` shows its links."""

    items: list[Any]
    previous: str = ""
    next: str = ""
    number: int | None = None

    def __iter__(self) -> Iterator[Any]:
        return iter(self.items)

    def __len__(self) -> int:
        return len(self.items)


def page_of(
    request: HttpRequest,
    rows: QuerySet[Any, Any] | Sequence[Any],
    size: int = PAGE_SIZE,
    name: str = "page",
    *,
    number: int | None = None,
) -> Page:
    """`rows` are in order already. `name` is the query parameter, for a page with several lists."""
    number = number or whole_number(request.GET.get(name)) or 1
    items = list(rows[(number - 1) * size : number * size + 1])
    previous = link_with(request, **{name: number - 1}) if number > 1 else ""
    return Page(items[:size], previous, link_with(request, **{name: number + 1}) if len(items) > size else "", number)


def newest_first(request: HttpRequest, rows: QuerySet[Any], size: int = PAGE_SIZE) -> Page:
    """Pages by id, so that the last page of a million rows is as quick as the first."""
    before, after = whole_number(request.GET.get("before")), whole_number(request.GET.get("after"))
    if after:
        found = list(rows.filter(pk__gt=after).order_by("pk")[: size + 1])
        items, newer, older = found[:size][::-1], len(found) > size, True
    else:
        found = list((rows.filter(pk__lt=before) if before else rows).order_by("-pk")[: size + 1])
        items, newer, older = found[:size], bool(before), len(found) > size
    return Page(
        items,
        link_with(request, before=None, after=items[0].pk) if items and newer else "",
        link_with(request, after=None, before=items[-1].pk) if items and older else "",
    )


def link_with(request: HttpRequest, **changes: object) -> str:
    query = request.GET.copy()
    for name, value in changes.items():
        query.pop(name, None)
        if value is not None:
            query[name] = str(value)
    return f"{request.path}?{query.urlencode()}"


def whole_number(text: str | None) -> int | None:
    """None for anything that could not be an id or a page number."""
    return int(text) if text and text.isascii() and text.isdigit() and len(text) < 16 else None
