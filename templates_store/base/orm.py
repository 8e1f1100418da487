"""The declarative base and the column types that behave alike on SQLite and PostgreSQL."""

import json
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, Self, TypeVar
from weakref import WeakKeyDictionary

from sqlalchemy import (
    JSON,
    BigInteger,
    ColumnElement,
    Connection,
    DateTime,
    Dialect,
    Integer,
    MetaData,
    Select,
    SQLColumnExpression,
    String,
    Text,
    bindparam,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import DeclarativeBase, mapped_column
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement
from sqlalchemy.types import TypeDecorator

Json = dict[str, Any]


class UtcDateTime(TypeDecorator[datetime]):
    """Stores UTC and answers with aware times, because SQLite drops the zone."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


# Byte order on both databases, so that paging by key and prefix searches agree and use the index.
KEY_TYPE = String(320).with_variant(String(320, collation="C"), "postgresql")
Key = Annotated[str, mapped_column(KEY_TYPE)]
# SQLite counts up only a column declared exactly INTEGER.
Serial = Annotated[int, mapped_column(BigInteger().with_variant(Integer, "sqlite"), primary_key=True)]


class _ColumnAttribute:
    """A model's attribute: a column on the class, and a plain value on an instance.

    It has no `__set__`, so Python finds an instance's value without calling it. SQLAlchemy's own attribute tracks
    changes for a session, which we never use, and is several times slower to read.
    """

    def __init__(self, column: Any) -> None:
        self._column = column

    def __get__(self, instance: object, owner: type) -> Any:
        return self._column


class Base(DeclarativeBase):
    """A table's class. An instance is one whole row as plain values; changing it stores nothing.

    `Model(**values)` makes a row that is not stored yet, with the other columns at their defaults.
    """

    metadata = MetaData(
        naming_convention={
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "pk": "pk_%(table_name)s",
        }
    )
    type_annotation_map = {
        str: Text,
        datetime: UtcDateTime,
        Json: JSON(none_as_null=True),
        list[Json]: JSON(none_as_null=True),
        list[str]: JSON(none_as_null=True),
    }

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        defaults = {column.name: getattr(column.default, "arg", None) for column in cls.__table__.columns}

        def construct(self: Base, **values: Any) -> None:
            self.__dict__ = defaults | values
            if len(self.__dict__) > len(defaults):
                raise TypeError(f"{cls.__name__} has no column {', '.join(values.keys() - defaults.keys())}")

        for name in defaults:
            type.__setattr__(cls, name, _ColumnAttribute(getattr(cls, name)))
        type.__setattr__(cls, "__init__", construct)

    @classmethod
    def from_columns(cls, values: Json) -> Self:
        """Makes a row from the values of all its columns. It is cheaper than the constructor, and keeps the dict."""
        made = object.__new__(cls)
        made.__dict__ = values
        return made

    def with_values(self, values: Json) -> Self:
        """Returns a copy with some values changed."""
        return self.from_columns(self.__dict__ | values)


Model = TypeVar("Model", bound=Base)
# Describing a query takes longer than running a simple one.
_MODELS: WeakKeyDictionary[Select[Any], Any] = WeakKeyDictionary()


def rows(conn: Connection, query: Select[Model], values: Mapping[str, Any] | None = None) -> list[Model]:
    """Runs `select(SomeModel)` without a session."""
    if (model := _MODELS.get(query)) is None:
        model = _MODELS[query] = query.column_descriptions[0]["type"]
    result = conn.execute(query, values)
    names = list(result.keys())
    return [model.from_columns(dict(zip(names, each, strict=True))) for each in result]


def row(conn: Connection, query: Select[Model], values: Mapping[str, Any] | None = None) -> Model | None:
    """The first of `rows`. A query that could match many should have a limit."""
    return next(iter(rows(conn, query, values)), None)


def upsert(conn: Connection, model: type[Base]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update` on this database."""
    return postgresql.insert(model) if conn.dialect.name == "postgresql" else sqlite.insert(model)


def time_names(columns: Iterable[ColumnElement[Any]]) -> list[str]:
    return [str(column.key) for column in columns if isinstance(column.type, UtcDateTime)]


def text_array(texts: Iterable[str]) -> str:
    """A PostgreSQL array literal, which is cheaper to pass than a list."""
    escaped = [text.replace("\\", "\\\\").replace('"', '\\"') for text in texts]
    return '{"' + '","'.join(escaped) + '"}' if escaped else "{}"


class _Texts(TypeDecorator[Iterable[str]]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: Iterable[str] | None, dialect: Dialect) -> str:
        return text_array(value or ()) if dialect.name == "postgresql" else json.dumps(list(value or ()))


def among(column: SQLColumnExpression[Any], name: str) -> ColumnElement[bool]:
    """`column IN` the texts given under `name`. One statement serves any number of them, so it is prepared once."""
    # The operator differs by database, so it is compiled as a part of the right-hand side.
    return column.bool_op("")(_InTexts(bindparam(name, type_=_Texts())))


class _InTexts(FunctionElement[Any]):
    inherit_cache = True


@compiles(_InTexts)
def _compile_in_texts(element: _InTexts, compiler: SQLCompiler, **options: Any) -> str:
    texts = compiler.process(element.clauses, **options)
    if compiler.dialect.name == "postgresql":
        return f"= ANY(CAST({texts} AS text[]))"
    return f"IN (SELECT value FROM json_each({texts}))"
