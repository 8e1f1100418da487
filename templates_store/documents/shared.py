"""The layouts, blocks, phrases and brand that templates share, as one value, and changes to them."""

import hashlib
import json
from dataclasses import dataclass, field
from typing import Self

from pydantic import BaseModel
from sqlalchemy import Connection

from templates_store.documents.blocks import Block, load_blocks, write_block
from templates_store.documents.brand import Brand
from templates_store.documents.brand_records import get_brand
from templates_store.documents.layouts import DEFAULT, DEFAULT_LAYOUT, Layout, list_layouts
from templates_store.documents.phrases import BUILT_IN, Phrase, load_phrases
from templates_store.documents.shared_parts import write_part


class Shared(BaseModel):
    brand: Brand | None = None
    """What is worn where no other is given. A version has one only if it shows a brand."""
    layouts: dict[str, Layout] = {}
    phrases: dict[str, Phrase] = {}
    blocks: dict[str, Block] = {}

    def wearing(self, brand: Brand | None) -> Self:
        return self.model_copy(update={"brand": brand})

    def is_within(self, whole: "Shared") -> bool:
        """Whether these copies still equal what `whole` holds. The brand is left out, as it is chosen at sending."""
        return (
            all(whole.layouts.get(key) == layout for key, layout in self.layouts.items())
            and all(whole.phrases.get(key) == phrase for key, phrase in self.phrases.items())
            and all(whole.blocks.get(key) == block for key, block in self.blocks.items())
        )


def fingerprint(part: BaseModel | None) -> str:
    """A hash of a part, by which a form can say which state of it the reader saw."""
    return hashlib.sha256(json.dumps(part and part.model_dump(), sort_keys=True).encode()).hexdigest()[:16]


BUILT_INS = Shared(brand=Brand(), layouts={DEFAULT: DEFAULT_LAYOUT}, phrases=BUILT_IN)


def load_shared(conn: Connection) -> Shared:
    return Shared(
        brand=get_brand(conn),
        layouts={layout.key: layout for layout in list_layouts(conn)},
        phrases=load_phrases(conn),
        blocks=load_blocks(conn),
    )


@dataclass(frozen=True)
class SharedChange:
    """New layouts, blocks or phrases. None under a key deletes that part, or resets a built-in one."""

    layouts: dict[str, Layout | None] = field(default_factory=dict)
    phrases: dict[str, Phrase | None] = field(default_factory=dict)
    blocks: dict[str, Block | None] = field(default_factory=dict)

    @classmethod
    def of(cls, *parts: Layout | Phrase | Block) -> Self:
        return cls(
            {part.key: part for part in parts if isinstance(part, Layout)},
            {part.key: part for part in parts if isinstance(part, Phrase)},
            {part.key: part for part in parts if isinstance(part, Block)},
        )

    def applied_to(self, shared: Shared) -> Shared:
        new = SharedChange(
            shared.layouts | self.layouts,
            shared.phrases | self.phrases,
            shared.blocks | self.blocks,
        ).as_shared()
        return new.wearing(shared.brand).model_copy(
            update={"layouts": BUILT_INS.layouts | new.layouts, "phrases": BUILT_INS.phrases | new.phrases}
        )

    def touches(self, copied: Shared) -> bool:
        keys = (self.layouts.keys() & copied.layouts.keys()) or (self.phrases.keys() & copied.phrases.keys())
        return bool(keys or (self.blocks.keys() & copied.blocks.keys()))

    def before(self, shared: Shared) -> "SharedChange":
        """The present state of the parts that this change replaces."""
        layouts = {key: shared.layouts.get(key) for key in self.layouts}
        return SharedChange(
            layouts,
            {key: shared.phrases.get(key) for key in self.phrases},
            {key: shared.blocks.get(key) for key in self.blocks},
        )

    def as_shared(self) -> Shared:
        layouts = {key: each for key, each in self.layouts.items() if each}
        phrases = {key: each for key, each in self.phrases.items() if each}
        blocks = {key: each for key, each in self.blocks.items() if each}
        return Shared(layouts=layouts, phrases=phrases, blocks=blocks)

    def without_unchanged(self, shared: Shared) -> "SharedChange":
        return SharedChange(
            {key: layout for key, layout in self.layouts.items() if layout != shared.layouts.get(key)},
            {key: phrase for key, phrase in self.phrases.items() if phrase != shared.phrases.get(key)},
            {key: block for key, block in self.blocks.items() if block != shared.blocks.get(key)},
        )

    def names(self) -> list[str]:
        return [
            *(f"the layout {key}" for key in self.layouts),
            *(f"the phrase {key}" for key in self.phrases),
            *(f"the block {key}" for key in self.blocks),
        ]

    def present_names(self) -> set[str]:
        """The `names` of the parts that it does not delete."""
        parts = (*self.layouts.values(), *self.phrases.values(), *self.blocks.values())
        return {name for name, part in zip(self.names(), parts, strict=True) if part}

    def write(self, conn: Connection, author: str) -> None:
        for key, layout in self.layouts.items():
            write_part(conn, "layout", key, layout, author)
        for key, phrase in self.phrases.items():
            write_part(conn, "phrase", key, phrase, author)
        for key, block in self.blocks.items():
            write_block(conn, key, block, author)
