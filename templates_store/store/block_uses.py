"""Finds who includes a block."""

from collections import defaultdict
from typing import Literal, NamedTuple

from sqlalchemy import Connection, Text, cast, select

from templates_store.base.models import Template
from templates_store.documents.blocks import load_blocks
from templates_store.rendering.blocks import included_keys
from templates_store.store.drafts import template_names
from templates_store.store.units import locales_of, texts_in
from templates_store.store.versions import live_copies


class BlockUse(NamedTuple):
    kind: Literal["live", "draft", "block"]
    key: str
    name: str


def block_uses(conn: Connection) -> defaultdict[str, list[BlockUse]]:
    """By a block's key. A template is listed once: as live if it is live with the block, also through another."""
    uses, copies = defaultdict[str, list[BlockUse]](list), live_copies(conn)
    including = select(Template.key, Template.draft).where(cast(Template.draft, Text).contains("block("))
    drafted = {
        template: included_keys(text for locale in locales_of(draft) for text in texts_in(draft, locale).values())
        for template, draft in conn.execute(including)
    }
    for template, name in template_names(conn).items():
        live = copies[template].blocks.keys() if template in copies else set[str]()
        for key in live | drafted.get(template, set()):
            uses[key].append(BlockUse("live" if key in live else "draft", template, name))
    for block in load_blocks(conn).values():
        for key in included_keys(block.content.values()):
            uses[key].append(BlockUse("block", block.key, block.name))
    return uses
