"""Carries the library's images with the files.

An image's address names its install. A file therefore has `library:/images/…`, and the bytes lie at that path.
"""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import Connection, select

from templates_store.base.errors import Invalid, TooLarge
from templates_store.base.orm import rows
from templates_store.files.toml_text import FORMAT, dump_toml
from templates_store.images.library import id_of, read_content
from templates_store.images.models import Image
from templates_store.images.opening import open_image
from templates_store.images.preparing import Prepared

IMAGE_PATH = r"images/([0-9a-f]{32})\.(png|jpg|gif)"
_ADDRESS = re.compile(rf"""https?://[^\s"'<>()?=&\\]{{1,300}}?/({IMAGE_PATH})""")
_REFERENCE = re.compile(rf"library:/({IMAGE_PATH})")
_LONGEST_NAME = 200


class Files(NamedTuple):
    """The contents of a folder, by each file's path in it."""

    texts: Mapping[str, str]
    images: Mapping[str, bytes] = {}


class NewImage(NamedTuple):
    name: str
    prepared: Prepared


def portable(text: str, ids: Collection[str] | None = None) -> str:
    """Puts references in place of the addresses of these images, or of all."""
    return _ADDRESS.sub(lambda found: f"library:/{found[1]}" if ids is None or found[2] in ids else found[0], text)


def localised(text: str, public_url: str) -> str:
    return _REFERENCE.sub(lambda found: f"{public_url}/{found[1]}", text)


def referenced_paths(texts: Mapping[str, str]) -> list[str]:
    return sorted({found[1] for text in texts.values() for found in _REFERENCE.finditer(text)})


def with_images(conn: Connection, texts: Mapping[str, str], most_bytes: int) -> Files:
    """Adds the images that these files show. The address of one that the library lacks stays as it is."""
    named = {found[2] for text in texts.values() for found in _ADDRESS.finditer(text)}
    images = rows(conn, select(Image).where(Image.id.in_(named)).order_by(Image.id))
    if (size := sum(map(len, texts.values())) + sum(image.size for image in images)) > most_bytes:
        raise TooLarge(
            f"The files and their images have {size // 2**20:,} MB, and the limit is {most_bytes // 2**20:,} MB."
        )
    names = {image.id: image.name for image in images}
    listing = {"images.toml": dump_toml({"schema": FORMAT, "names": names})} if names else {}
    return Files(
        {path: portable(text, names) for path, text in texts.items()} | listing,
        {image.path[1:]: read_content(conn, image.id, image.extension) or b"" for image in images},
    )


def new_images(conn: Connection, files: Files, names: Mapping[str, str]) -> list[NewImage]:
    """Checks and returns those that the files show and the library lacks."""
    references = {found[1]: (name, found) for name, text in files.texts.items() for found in _REFERENCE.finditer(text)}
    known = set(conn.scalars(select(Image.id).where(Image.id.in_({found[2] for _, found in references.values()}))))
    new = []
    for path, (shown_in, found) in sorted(references.items()):
        if found[2] in known:
            continue
        if (content := files.images.get(path)) is None:
            line = found.string.count("\n", 0, found.start()) + 1
            raise Invalid(f"{shown_in}, line {line}: {path} is neither in the folder nor in the library")
        if id_of(content) != found[2]:
            raise Invalid(f"{path} has been altered since it was exported. Export it again, and keep it as binary.")
        # It is stored as it is, since preparing it again would change its bytes, and with them its address.
        with open_image(content, path, "") as image:
            prepared = Prepared(content, found[3], *image.size)
        new.append(
            NewImage(" ".join(names.get(found[2], "").split())[-_LONGEST_NAME:] or f"image.{found[3]}", prepared)
        )
    return new
