"""Finds the templates and shared parts that hold an image's address."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from sqlalchemy import Connection, Text, cast, select

from templates_store.base.models import BrandRecord, BrandRevision, SharedPart, Template, Version
from templates_store.documents.brand_records import LISTED, list_drafts, load_brands
from templates_store.images.models import Image

_ADDRESS = re.compile(r"/images/([0-9a-f]{32})\.")


class ImageUse(NamedTuple):
    kind: Literal["live", "draft", "earlier", "block", "layout", "phrase", "brand", "earlier brand", "deleted brand"]
    """The first three are states of a template."""
    key: str
    name: str


def images_in(text: str) -> set[str]:
    """The ids of the images whose addresses are in the text, under whichever host."""
    return set(_ADDRESS.findall(text))


def absent_images(conn: Connection, text: str) -> list[str]:
    """The ids in the text that the library does not have."""
    named = images_in(text)
    return sorted(named - set(conn.scalars(select(Image.id).where(Image.id.in_(named))))) if named else []


def present_uses(conn: Connection) -> defaultdict[str, list[ImageUse]]:
    """What uses each image now, by its id. A live template counts for the parts that it has copied in, too."""
    found = defaultdict[str, list[ImageUse]](list)
    for use, text in _present_texts(conn):
        for image_id in images_in(text):
            # Both sides of an experiment may show it.
            if use not in found[image_id][-1:]:
                found[image_id].append(use)
    return found


def all_uses(conn: Connection, image_id: str) -> list[ImageUse]:
    """Also lists the templates and brands that are not live with the image, but were earlier."""
    uses = present_uses(conn)[image_id]
    once = select(Version.template_key).where(cast(Version.compiled, Text).contains(f"/images/{image_id}."))
    live = {use.key for use in uses if use.kind == "live"}
    names = select(Template.key, Template.draft["name"].as_string()).where(Template.key.in_(once))
    earlier = conn.execute(names.order_by(Template.key))
    uses += [ImageUse("earlier", key, name or key) for key, name in earlier if key not in live]
    worn = select(BrandRevision.brand_key).where(cast(BrandRevision.value, Text).contains(f"/images/{image_id}."))
    present = {use.key for use in uses if use.kind == "brand"}
    brands = conn.execute(select(BrandRecord.key, BrandRecord.name, LISTED).where(BrandRecord.key.in_(worn)))
    return uses + [
        ImageUse("earlier brand" if is_listed else "deleted brand", key, name or key)
        for key, name, is_listed in brands
        if key not in present
    ]


def _present_texts(conn: Connection) -> Iterator[tuple[ImageUse, str]]:
    in_use = Version.number.in_([Template.live_version, Template.split["new_version"].as_integer()])
    is_live = (Template.key == Version.template_key) & in_use
    templates = select(Template.key, Template.draft["name"].as_string()).order_by(Template.key)
    live = templates.add_columns(cast(Version.compiled, Text)).join(Version, is_live)
    for key, name, text in conn.execute(live.where(Template.archived_at.is_(None))):
        yield ImageUse("live", key, name or key), text
    for key, name, text in conn.execute(templates.add_columns(cast(Template.draft, Text))):
        yield ImageUse("draft", key, name or key), text
    parts = select(SharedPart.kind, SharedPart.key, SharedPart.value["name"].as_string(), cast(SharedPart.value, Text))
    parts = parts.where(SharedPart.kind.in_(("block", "layout", "phrase")))
    for kind, key, name, text in conn.execute(parts.order_by(SharedPart.kind, SharedPart.key)):
        yield ImageUse(kind, key, name or key), text  # type: ignore[arg-type]
    brands, drafts = load_brands(conn), list_drafts(conn)
    for key, name in brands.after(drafts).names().items():
        states = [brands.worn(key, has_secrets=each).brand for each in (False, True) if key in brands.keys]
        states += [drafts[key]] if key in drafts else []
        yield ImageUse("brand", key, name), " ".join(each.logo_url for each in states)
