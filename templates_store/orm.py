"""The declarative base and the column types that behave alike on SQLite and PostgreSQL."""

from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Annotated, Any, TypeVar, cast

from sqlalchemy import JSON, BigInteger, Connection, DateTime, Dialect, Integer, MetaData, Select, String, Text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import DeclarativeBase, mapped_column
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


class Base(DeclarativeBase):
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


Model = TypeVar("Model", bound=Base)


def rows(conn: Connection, query: Select[Model], values: Mapping[str, Any] | None = None) -> list[Model]:
    """Runs `select(SomeModel)` without a session. The rows are read-only and have the model's column attributes."""
    return cast(list[Model], conn.execute(query, values).all())


def row(conn: Connection, query: Select[Model], values: Mapping[str, Any] | None = None) -> Model | None:
    return cast(Model | None, conn.execute(query, values).first())


def upsert(conn: Connection, model: type[Base]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that offers `on_conflict_do_nothing` and `on_conflict_do_update` on this database."""
    return postgresql.insert(model) if conn.dialect.name == "postgresql" else sqlite.insert(model)
