from datetime import UTC, datetime
from functools import cache
from typing import Any, ClassVar

from django.db import models
from django.utils import timezone

from reviews.rules.text import canonical, digest


class Fact(models.Model):
    """A row that the journal covers. The database refuses to delete it, or to change any column not named below."""

    lifecycle: ClassVar[tuple[str, ...]] = ()  # these change through the journal
    volatile: ClassVar[tuple[str, ...]] = ()  # these are working state, outside the record

    id = models.BigAutoField(primary_key=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        abstract = True

    @classmethod
    @cache
    def recorded_columns(cls) -> tuple[str, ...]:
        return tuple(field.attname for field in cls._meta.concrete_fields if field.name not in cls.volatile)

    def row_digest(self) -> str:
        return row_digest({column: getattr(self, column) for column in self.recorded_columns()})


class Act(Fact):
    """Something that somebody did."""

    actor = models.CharField(max_length=150)
    actor_kind = models.CharField(max_length=10, null=True)  # noqa: DJ001 (null leaves old rows' digests alone)
    reason = models.TextField(blank=True)

    class Meta:
        abstract = True

    def in_record(self, **more: Any) -> dict[str, Any]:
        """The fields that a record has of every act."""
        return {"by": self.actor, "by_kind": self.actor_kind, "at": self.created_at, "reason": self.reason, **more}


def row_digest(values: dict[str, Any]) -> str:
    """Nulls are left out, so that a later release can add a nullable column and old rows still verify."""
    plain = {
        column: value.astimezone(UTC).isoformat() if isinstance(value, datetime) else value
        for column, value in values.items()
        if value is not None
    }
    return digest(canonical(plain))[:32]
