from functools import cached_property
from typing import TYPE_CHECKING, Any

from django.apps import AppConfig
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate, pre_migrate

if TYPE_CHECKING:
    from reviews.actions.forge import Forge


class ReviewsConfig(AppConfig):
    name = "reviews"

    @cached_property
    def forge(self) -> "Forge":
        """The one place where the core is joined to the forges."""
        from reviews.forges.calls import Forges

        return Forges()

    def ready(self) -> None:
        from reviews.models.guards import install_guards, remove_guards

        pre_migrate.connect(remove_guards, sender=self)
        post_migrate.connect(install_guards, sender=self)
        connection_created.connect(_switch_off_jit)


def _switch_off_jit(connection: BaseDatabaseWrapper, **signal: Any) -> None:
    """On a large ledger, PostgreSQL would spend half a second compiling a list's query that runs in milliseconds."""
    if connection.vendor == "postgresql":
        connection.connection.execute("SET jit = off")
