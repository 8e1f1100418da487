"""Reads and writes templates, layouts, blocks, phrases, brands and categories as a folder of TOML files."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, Field, ValidationError
from sqlalchemy import Connection

from templates_store.base.errors import Invalid, Problem
from templates_store.base.models import DEFAULT_BRAND
from templates_store.base.orm import Json
from templates_store.documents.blocks import Block
from templates_store.documents.brand import Brand
from templates_store.documents.brand_records import list_drafts, load_brands
from templates_store.documents.categories import CategorySettings
from templates_store.documents.content import Part
from templates_store.documents.document import Document, checked_key
from templates_store.documents.layouts import Layout
from templates_store.documents.locales import normal_locale
from templates_store.documents.phrases import Phrase
from templates_store.documents.shared import BUILT_INS, SharedChange, load_shared
from templates_store.files.images import Files, localised, referenced_paths
from templates_store.files.toml_text import FORMAT, dump_toml, line_of_key
from templates_store.store.drafts import list_templates
from templates_store.store.versions import get_version

FILE_LIMIT = 20 * 2**20
FOLDER_LIMIT = 512 * 2**20
BODY_LIMIT = 64 * 2**20
"""Of an import over the API, with its images in base64."""
MOST_FILES = 10_000
Model = TypeVar("Model", bound=BaseModel)
# Where in a file the problems lie that are not about its content.
_SETTINGS: dict[str, Sequence[str | int]] = {"follow-ups": ["follow_ups", 0], "brand": ["brand"]}


def export_files(
    conn: Connection, *, live: bool, categories: Mapping[str, CategorySettings] | None = None
) -> dict[str, str]:
    """The text of each file, by its path in the folder. Built-in layouts and phrases are left out."""
    shared, tables = load_shared(conn), dict[str, Json]()
    for template in list_templates(conn):
        if not live:
            tables[f"templates/{template.key}"] = _template_table(template.draft, bool(template.archived_at))
        elif template.live_version:
            document = get_version(conn, template.key, template.live_version).document
            tables[f"templates/{template.key}"] = _template_table(document, bool(template.archived_at))
    for key, layout in shared.layouts.items():
        if layout != BUILT_INS.layouts.get(key):
            tables[f"layouts/{key}"] = layout.model_dump(exclude={"key"})
    for key, block in shared.blocks.items():
        tables[f"blocks/{key}"] = block.model_dump(exclude={"key"})
    own = {key: phrase for key, phrase in shared.phrases.items() if phrase != BUILT_INS.phrases.get(key)}
    if own:
        tables["phrases"] = {"phrases": {key: phrase.model_dump(exclude={"key"}) for key, phrase in own.items()}}
    brands = load_brands(conn).after({} if live else list_drafts(conn))
    for key in brands.keys:
        brand = brands.worn(key).brand
        if (key, brand) != (DEFAULT_BRAND, BUILT_INS.brand):
            tables["brand" if key == DEFAULT_BRAND else f"brands/{key}"] = brand.stored()
    if categories:
        # Without the defaults, so that a file lifts an opt-in only where somebody has written that.
        tables["categories"] = {
            "categories": {key: each.model_dump(exclude_defaults=True) for key, each in categories.items()}
        }
    return {f"{name}.toml": dump_toml({"schema": FORMAT} | table) for name, table in tables.items()}


def _template_table(document: Json, archived: bool) -> Json:
    table = document | ({"archived": True} if archived else {})
    if "sample" in table:
        # JSON, since TOML has no null.
        table["sample"] = json.dumps(table["sample"], ensure_ascii=False, indent=2) + "\n"
    return table


@dataclass(frozen=True)
class File:
    name: str
    text: str

    def refusal(self, path: Sequence[str | int], words: str, lines_in: int = 0) -> Invalid:
        line = line_of_key(self.text, path)
        if re.search(r"=\s*('''|\"\"\")\s*$", self.text.split("\n")[line - 1]):
            line += lines_in
        return Invalid(f"{self.name}, line {line}: {words}")

    def table(self) -> Json:
        try:
            table = tomllib.loads(self.text)
        except tomllib.TOMLDecodeError as error:
            words, _, place = str(error).partition(" (at ")
            line = found[0] if (found := re.search(r"\d+", place)) else self.text.count("\n") + 1
            raise Invalid(f"{self.name}, line {line}: this is not TOML: {words}") from None
        except (RecursionError, ValueError):
            raise Invalid(f"{self.name}: a value is nested too deeply, or is too long a number") from None
        if table.pop("schema", None) != FORMAT:
            raise self.refusal(["schema"], f"the file must say `schema = {FORMAT}`, the format that this Zvonek reads")
        return table

    def parsed(self, model: type[Model], values: Any, at: Sequence[str] = ()) -> Model:
        try:
            if "\\u0000" in json.dumps(values, allow_nan=False).replace("\\\\", ""):
                raise self.refusal(at, "a text holds a NUL character")
            return model.model_validate(values)
        except ValidationError as error:
            first = error.errors()[0]
            where = ".".join(map(str, first["loc"])) or "the file"
            raise self.refusal([*at, *first["loc"]], f"{where}: {first['msg'].removeprefix('Value error, ')}") from None
        except (TypeError, ValueError):
            raise self.refusal(at, "a date, time, `nan` or `inf` needs quotation marks") from None


@dataclass(frozen=True)
class TemplateFile:
    file: File
    document: Document
    archived: bool

    def refusal(self, problem: Problem) -> Invalid:
        locale = next((each for each in self.document.content if normal_locale(each) == problem.locale), "")
        path = _SETTINGS.get(problem.field) or ["content", locale, problem.channel, *problem.field.split()]
        is_shared = problem.field.startswith(("layout ", "block "))
        return self.file.refusal(path, str(problem), 0 if is_shared else problem.line or 0)


@dataclass
class Folder:
    templates: dict[str, TemplateFile] = field(default_factory=dict)
    layout_files: dict[str, File] = field(default_factory=dict)
    block_files: dict[str, File] = field(default_factory=dict)
    brands: dict[str, Brand] = field(default_factory=dict)
    brand_files: dict[str, File] = field(default_factory=dict)
    parts: list[Layout | Phrase | Block] = field(default_factory=list)
    categories: dict[str, CategorySettings] = field(default_factory=dict)
    category_file: File | None = None
    image_names: dict[str, str] = field(default_factory=dict)

    @property
    def change(self) -> SharedChange:
        return SharedChange.of(*self.parts)


class _Phrases(Part):
    phrases: dict[str, Json] = {}


class _Categories(Part):
    categories: dict[Annotated[str, AfterValidator(checked_key)], CategorySettings] = Field({}, max_length=1000)


class _ImageNames(Part):
    names: dict[str, str] = {}


def read_files(path: Path) -> Files:
    """Reads a folder's TOML files, and the images that they show."""
    names = (each.relative_to(path) for each in path.rglob("*.toml"))
    found = sorted(each.as_posix() for each in names if not _is_hidden(each))
    if not found:
        raise Invalid(f"{path} holds no .toml files.")
    if len(found) > MOST_FILES:
        raise Invalid(f"{path} holds {len(found):,} .toml files, and the limit is {MOST_FILES:,}.")
    try:
        _check_sizes(path, found)
        texts = {name: _text(path, name) for name in found}
        shown = [name for name in referenced_paths(texts) if (path / name).exists()]
        _check_sizes(path, [*found, *shown])
        return Files(texts, {name: (path / name).read_bytes() for name in shown})
    except OSError as error:
        raise Invalid(f"{Path(error.filename or path).relative_to(path).as_posix()}: {error.strerror}") from None


def parse_files(files: Files, public_url: str) -> Folder:
    """The first bad file raises an error that names it and the line."""
    folder = Folder()
    for name, text in sorted(files.texts.items()):
        if len(text) > FILE_LIMIT:
            raise Invalid(f"{name} is over the limit of 20 MB.")
        _add(folder, File(name, localised(text, public_url)))
    return folder


def _is_hidden(path: Path) -> bool:
    return any(part.startswith(".") for part in path.parts)


def _check_sizes(path: Path, names: list[str]) -> None:
    sizes = {name: (path / name).stat().st_size for name in names}
    if large := [name for name, size in sizes.items() if size > FILE_LIMIT]:
        raise Invalid(f"{large[0]} is over the limit of 20 MB.")
    if sum(sizes.values()) > FOLDER_LIMIT:
        raise Invalid(f"The files in {path} are over the limit of {FOLDER_LIMIT // 2**20} MB in all.")


def _text(path: Path, name: str) -> str:
    try:
        return (path / name).read_text("utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise Invalid(f"{name}, line {line}: the file is not UTF-8; save it as UTF-8") from None


def _add(folder: Folder, file: File) -> None:
    place, _, key = file.name.removesuffix(".toml").rpartition("/")
    if place == "templates":
        folder.templates[key] = _template(file, key)
    elif place == "layouts":
        folder.parts.append(file.parsed(Layout, file.table() | {"key": key}))
        folder.layout_files[key] = file
    elif place == "blocks":
        folder.parts.append(file.parsed(Block, file.table() | {"key": key}))
        folder.block_files[key] = file
    elif place == "brands" or file.name == "brand.toml":
        _add_brand(folder, file, key if place else DEFAULT_BRAND)
    elif file.name == "phrases.toml":
        for name, values in file.parsed(_Phrases, file.table()).phrases.items():
            folder.parts.append(file.parsed(Phrase, values | {"key": name}, ("phrases", name)))
    elif file.name == "categories.toml":
        folder.categories, folder.category_file = file.parsed(_Categories, file.table()).categories, file
    elif file.name == "images.toml":
        folder.image_names = file.parsed(_ImageNames, file.table()).names
    else:
        raise Invalid(
            f"{file.name}: files go in templates/, layouts/, blocks/ or brands/, "
            "or are phrases.toml, brand.toml, categories.toml or images.toml"
        )


def _add_brand(folder: Folder, file: File, key: str) -> None:
    _check_name(file, key, "brand")
    if key in folder.brands:
        raise Invalid(f"{file.name}: {folder.brand_files[key].name} holds the default brand too; keep one of them")
    folder.brands[key], folder.brand_files[key] = file.parsed(Brand, file.table()), file


def _check_name(file: File, key: str, kind: str) -> None:
    try:
        checked_key(key)
    except ValueError as error:
        raise Invalid(f"{file.name}: the file's name is the {kind}'s key; {error}") from None


def _template(file: File, key: str) -> TemplateFile:
    _check_name(file, key, "template")
    table = file.table()
    archived = table.pop("archived", False)
    if not isinstance(archived, bool):
        raise file.refusal(["archived"], "archived: write true or false")
    if isinstance(table.get("sample"), str):
        try:
            table["sample"] = json.loads(table["sample"])
        except (ValueError, RecursionError) as error:
            raise file.refusal(["sample"], "sample: this is not JSON", getattr(error, "lineno", 0)) from None
    return TemplateFile(file, file.parsed(Document, table), archived)
