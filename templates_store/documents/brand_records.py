"""Stores brands and their revisions, and says which revision a message wears."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import Connection, func, insert, select, update

from templates_store.base import clock
from templates_store.base.errors import NotFound
from templates_store.base.models import DEFAULT_BRAND, BrandRecord, BrandRevision
from templates_store.base.orm import row, rows, upsert
from templates_store.documents.brand import Brand

BRANDS_STAMP = select(
    func.coalesce(func.sum(BrandRecord.revision + BrandRecord.approved_revision), 0)
).scalar_subquery()
"""Grows whenever any message would wear something else, so a sender can tell that its copy of the brands is old."""
LISTED = BrandRecord.is_live | BrandRecord.draft.is_not(None)


class WornBrand(NamedTuple):
    key: str = DEFAULT_BRAND
    revision: int = 0
    """0 for the built-in brand, until the first change."""
    brand: Brand = Brand()


BUILT_IN_BRAND = WornBrand()


@dataclass(frozen=True)
class Brands:
    """The revisions in force. A deleted brand keeps its last ones, for a message that is replayed."""

    keys: tuple[str, ...] = (DEFAULT_BRAND,)
    """Those that an event may name, the default one first."""
    latest: Mapping[str, WornBrand] = field(default_factory=dict)
    approved: Mapping[str, WornBrand] = field(default_factory=dict)

    def worn(self, key: str | None, *, has_secrets: bool = False) -> WornBrand:
        revisions = self.approved if has_secrets else self.latest
        return revisions.get(key or DEFAULT_BRAND) or revisions.get(DEFAULT_BRAND) or BUILT_IN_BRAND

    def names(self) -> dict[str, str]:
        return {key: self.worn(key).brand.name or key for key in self.keys}

    def after(self, changes: Mapping[str, Brand]) -> "Brands":
        """As they would be once an admin had published these."""
        new = {key: WornBrand(key, 0, brand) for key, brand in changes.items()}
        return Brands(tuple(dict.fromkeys([*self.keys, *new])), {**self.latest, **new}, {**self.approved, **new})


def load_brands(conn: Connection, only: str | None = None) -> Brands:
    in_force = BrandRevision.number.in_([BrandRecord.revision, BrandRecord.approved_revision])
    query = select(BrandRecord.key, BrandRecord.is_live, BrandRecord.revision, BrandRecord.approved_revision)
    query = query.add_columns(BrandRevision.number, BrandRevision.value).join(BrandRevision).where(in_force)
    keys, latest, approved = {DEFAULT_BRAND: None}, {}, {}
    if only:
        query = query.where(BrandRecord.key.in_([only, DEFAULT_BRAND]))
    for each in conn.execute(query.order_by(BrandRecord.key)):
        worn = WornBrand(each.key, each.number, Brand.model_validate(each.value))
        if each.number == each.revision:
            latest[each.key] = worn
        if each.number == each.approved_revision:
            approved[each.key] = worn
        if each.is_live:
            keys[each.key] = None
    return Brands(tuple(keys), latest, approved)


def get_brand(conn: Connection, key: str = DEFAULT_BRAND) -> Brand:
    """Its latest revision, or the default brand's if there has never been such a brand."""
    return load_brands(conn, key).worn(key).brand


def brand_exists(conn: Connection, key: str) -> bool:
    return key == DEFAULT_BRAND or bool(conn.scalar(select(BrandRecord.is_live).where(BrandRecord.key == key)))


def has_several_brands(conn: Connection) -> bool:
    others = select(BrandRecord.key).where(BrandRecord.is_live, BrandRecord.key != DEFAULT_BRAND)
    return conn.scalar(others.limit(1)) is not None


def get_revision(conn: Connection, key: str, number: int) -> Brand:
    if value := conn.scalar(select(BrandRevision.value).filter_by(brand_key=key, number=number)):
        return Brand.model_validate(value)
    raise NotFound(f"The brand {key!r} has no revision {number}.")


def list_revisions(conn: Connection, key: str, most: int) -> list[BrandRevision]:
    """Newest first."""
    return rows(conn, select(BrandRevision).filter_by(brand_key=key).order_by(BrandRevision.number.desc()).limit(most))


def find_record(conn: Connection, key: str) -> BrandRecord | None:
    return row(conn, select(BrandRecord).where(BrandRecord.key == key, LISTED))


def list_drafts(conn: Connection) -> dict[str, Brand]:
    found = conn.execute(select(BrandRecord.key, BrandRecord.draft).where(BrandRecord.draft.is_not(None)))
    return {key: Brand.model_validate(draft) for key, draft in found}


def list_unapproved(conn: Connection) -> list[BrandRecord]:
    is_behind = BrandRecord.approved_revision < BrandRecord.revision
    return rows(conn, select(BrandRecord).where(BrandRecord.is_live, is_behind).order_by(BrandRecord.edited_at))


def lock_record(conn: Connection, key: str, author: str) -> BrandRecord:
    """Makes the row if there is none. The default brand gets one too, with the built-in look as its first revision."""
    for each in dict.fromkeys([DEFAULT_BRAND, key]):
        blank = {"name": "", "is_live": False, "revision": 0, "approved_revision": 0}
        new = upsert(conn, BrandRecord).values(key=each, **blank, edited_at=clock.now(), edited_by=author)
        is_new = conn.scalar(new.on_conflict_do_nothing().returning(BrandRecord.key))
        if is_new and each == DEFAULT_BRAND:
            add_revision(conn, BrandRecord(key=each, **blank), Brand(), "Zvonek", is_approved=True)
    return rows(conn, select(BrandRecord).where(BrandRecord.key == key).with_for_update())[0]


def add_revision(conn: Connection, locked: BrandRecord, brand: Brand, author: str, *, is_approved: bool) -> int:
    number, now = locked.revision + 1, clock.now()
    published = {"value": brand.stored(), "published_at": now, "published_by": author}
    conn.execute(insert(BrandRevision).values(brand_key=locked.key, number=number, **published))
    approved = number if is_approved else locked.approved_revision
    values = {"name": brand.name, "edited_at": now, "edited_by": author}
    change_record(conn, locked, is_live=True, revision=number, approved_revision=approved, **values)
    return number


def change_record(conn: Connection, locked: BrandRecord, **values: object) -> None:
    conn.execute(update(BrandRecord).where(BrandRecord.key == locked.key).values(values))
