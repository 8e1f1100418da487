"""Which categories are opt-in, and which are hidden from recipients."""

from typing import NamedTuple, Self

from sqlalchemy import Connection, select

from pipeline.models.operations import Policy
from pipeline.runtime.policies import set_policy
from templates_store.base.orm import Json, upsert

_POLICY = "categories"
STORED_FLAGS = select(Policy.value).where(Policy.name == _POLICY).scalar_subquery()
"""They are one row, so that a sender reads them along with its events."""


class CategoryFlags(NamedTuple):
    opt_in: frozenset[str] = frozenset()
    hidden: frozenset[str] = frozenset()

    @classmethod
    def of(cls, stored: Json | None) -> Self:
        return cls(**{name: frozenset(keys) for name, keys in (stored or {}).items()})


def get_flags(conn: Connection) -> CategoryFlags:
    return CategoryFlags.of(conn.scalar(select(STORED_FLAGS)))


def lock_flags(conn: Connection) -> CategoryFlags:
    """Writing the row locks it, so that parallel changes to different categories both stick."""
    new = upsert(conn, Policy).values(name=_POLICY, value={})
    conn.execute(new.on_conflict_do_update(index_elements=["name"], set_={"name": _POLICY}))
    return get_flags(conn)


def save_flags(conn: Connection, flags: CategoryFlags) -> None:
    set_policy(conn, _POLICY, {name: sorted(keys) for name, keys in flags._asdict().items()})
