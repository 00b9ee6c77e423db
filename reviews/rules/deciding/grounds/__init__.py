"""The rules of a verdict. Each gives the grounds that it finds in a round, and the strongest of them decides."""

from enum import IntEnum
from typing import NamedTuple


class Force(IntEnum):
    ESCALATE = 0
    REQUEST = 1
    WITHHOLD = 2  # forbids approval, and escalates unless changes are requested anyway
    COMMENT = 3
    APPROVE = 4
    WARN = 5


class Ground(NamedTuple):
    force: Force
    rule: str
    message: str
