"""Statements whose SQL is written once, for the paths that every round takes.

The ORM spends several times longer writing a simple statement than the database spends running it. Everywhere else
that does not matter, and the ORM is used as it is.
"""

from collections.abc import Callable, Sequence
from functools import cache, wraps
from itertools import islice
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Expression, Field, Model, QuerySet
from django.db.models.query import get_related_populators

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")
_MOST_PARAMETERS = 20_000


def compiled(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Turns a function that builds a queryset into one that gives its rows: models, or the tuples of `values_list`.

    `build` runs once, on placeholders, so it may only pass its arguments to filters. They are given by position, and
    are integers or strings, or lists of them for `__in`. They reach the database as they are, so an integer must fit
    64 bits.
    """

    @cache
    def query(count: int) -> _Query:
        return _Query(build(*map(_Placeholder, range(count))))  # type: ignore[call-arg, arg-type]

    @wraps(build)
    def run(*arguments: Any) -> list[Any]:
        return query(len(arguments)).rows(arguments)

    return run  # type: ignore[return-value]


class _Placeholder(Expression):
    def __init__(self, position: int) -> None:
        super().__init__(output_field=Field())
        self.position = position

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


class _Query:
    def __init__(self, queryset: Any) -> None:
        self._compiler = compiler = queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        sql, self._parameters = compiler.as_sql()
        self._sql = sql.replace("%%", "%%%%")  # it is formatted once here, and again by the driver
        columns = [column for column, *_ in compiler.select]
        self._converters = compiler.get_converters(columns)
        self._model = None if queryset._fields else queryset.model
        if self._model:
            self._names = [columns[index].target.attname for index in compiler.klass_info["select_fields"]]
            layout = (compiler.klass_info, compiler.select, DEFAULT_DB_ALIAS)
            self._related = get_related_populators(*layout)  # type: ignore[call-arg]

    def rows(self, arguments: Sequence[Any]) -> list[Any]:
        given = [arguments[one.position] if isinstance(one, _Placeholder) else one for one in self._parameters]
        lists = [(one or [None]) if isinstance(one, list) else [one] for one in given]
        with connections[DEFAULT_DB_ALIAS].cursor() as cursor:
            cursor.execute(self._sql % tuple(map(_marks, lists)), [value for one in lists for value in one])
            rows = self._compiler.apply_converters(cursor.fetchall(), self._converters)
        return [self._instance(self._model, row) if self._model else tuple(row) for row in rows]

    def _instance(self, model: type[Model], row: list[Any]) -> Model:
        instance = model.from_db(DEFAULT_DB_ALIAS, self._names, row[: len(self._names)])
        for related in self._related:
            related.populate(row, instance)
        return instance


def insert(rows: Sequence[Any]) -> None:
    """New rows of one model, which get their ids."""
    if not rows:
        return
    connection, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta
    fields = [field for field in meta.concrete_fields if not field.primary_key]
    start = f'INSERT INTO "{meta.db_table}" ({", ".join(_column(field) for field in fields)}) VALUES '
    marks, waiting = f"({_marks(fields)})", iter(rows)
    while batch := list(islice(waiting, _MOST_PARAMETERS // len(fields))):
        values = []
        for row in batch:
            row._prepare_related_fields_for_save("insert")
            values += [field.get_db_prep_save(field.pre_save(row, True), connection) for field in fields]
        with connection.cursor() as cursor:
            cursor.execute(f"{start}{', '.join([marks] * len(batch))} RETURNING {_column(meta.pk)}", values)
            # Ids are given out in the rows' order, whatever order they come back in.
            for row, (pk,) in zip(batch, sorted(cursor.fetchall()), strict=True):
                row.pk, row._state.adding, row._state.db = pk, False, DEFAULT_DB_ALIAS


def update(rows: Sequence[Any], values: dict[str, Any], **only_if: Any) -> int:
    """Stores `values` in those of the rows whose columns equal `only_if`, and counts them. No instance changes."""
    if not (rows and values):
        return 0
    connection, meta = connections[DEFAULT_DB_ALIAS], rows[0]._meta

    def stored(name: str, value: Any) -> Any:
        return meta.get_field(name).get_db_prep_save(value.pk if isinstance(value, Model) else value, connection)

    settings = [f"{_column(meta.get_field(name))} = %s" for name in values]
    tests = [f"{_column(meta.pk)} IN ({_marks(rows)})"]
    tests += [f"{_column(meta.get_field(name))} {'IS NULL' if v is None else '= %s'}" for name, v in only_if.items()]
    parameters = [stored(name, value) for name, value in values.items()] + [row.pk for row in rows]
    parameters += [stored(name, value) for name, value in only_if.items() if value is not None]
    with connection.cursor() as cursor:
        cursor.execute(f'UPDATE "{meta.db_table}" SET {", ".join(settings)} WHERE {" AND ".join(tests)}', parameters)
        return int(cursor.rowcount)


def _marks(values: Sequence[Any]) -> str:
    return ", ".join(["%s"] * len(values))


def _column(field: Any) -> str:
    return f'"{field.column}"'
