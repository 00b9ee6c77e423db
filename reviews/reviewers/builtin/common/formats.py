"""Whether a format string gets the values that it asks for, in Go and Java."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from reviews.reviewers.builtin.common.checks import Code, Fault
from reviews.reviewers.builtin.syntax import CALLS, STRINGS, arguments, callee, text

_DIRECTIVE = re.compile(r"%[-+# 0,(]*\d*(?:\.\d*)?([a-zA-Z%])")
_BEYOND_COUNTING = re.compile(r"%[-+# \d.]*[\[*$<]")  # numbered arguments, and widths that are arguments


@dataclass(frozen=True)
class Formats:
    """A check of the calls whose first string is a format."""

    callee: str

    def __call__(self, code: Code) -> Iterator[Fault]:
        for call in (call for call in code.all(*CALLS) if re.fullmatch(self.callee, callee(call))):
            given = arguments(call)[1 if callee(call).endswith("Fprintf") else 0 :]
            if not given or given[0].type not in STRINGS or _BEYOND_COUNTING.search(text(given[0])):
                continue
            wanted, values = [kind for kind in _DIRECTIVE.findall(text(given[0])) if kind not in "%n"], given[1:]
            # One call, list or array may stand for several values.
            may_be_many = len(values) == 1 and len(wanted) > 1 and values[0].type != "identifier"
            is_spread = any(value.type == "variadic_argument" for value in values)
            if len(wanted) != len(values) and not may_be_many and not is_spread:
                yield Fault("format-arguments", call, f"{len(wanted)} and gets {len(values)}")
