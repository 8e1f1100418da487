"""Gives sanitised `rich` markup its inline styles, and builds its sections, columns and spacers from tables.

Whatever is more than plain HTML is asked for with a `data-` attribute. Markup without one prints as it always has.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from templates_store.documents.brand import INK, BrandColours
from templates_store.engine.plain_text import DATA_TABLE
from templates_store.engine.stylesheets import Attributes, read_attributes

_ALIGNED = {"data-align": {"left", "center", "right"}}
CHOICES: dict[str, dict[str, set[str]]] = {
    **dict.fromkeys(("p", "h1", "h2", "h3"), _ALIGNED),
    "div": {
        "data-section": {"tint", "grey", "accent", "dark"},
        "data-columns": {""},
        "data-column": {""},
        "data-spacer": {"8", "16", "32", "64"},
    },
    "span": {"data-colour": {"accent", "muted"}, "data-text": {"struck", "raised", "lowered"}},
    "table": {"data-table": {"lines", "grid", "plain"}},
    "tr": {"data-total": {""}},
}
"""The values that each element's `data-` attributes may have."""

WIDTH = 520
"""Pixels for the content in the default layout. Outlook does not shrink an image to fit, so it is told a width."""
_STACKS_BELOW = 400
_GUTTER_PERCENT = 4
_SECTION_PADDING = 24
_CELL_PADDING = 20
"""Of both sides together, at most."""
_WHITE, _MUTED, _LINE = "#ffffff", "#5a6172", "#e2e4ea"
_ELEMENT = re.compile(r'<!--.*?-->|<(/?)(\w+)((?>[^>"]|"[^"]*+")*+)>', re.DOTALL)
_VOID = {"br", "hr", "img"}
_TEXT_TAGS = {"struck": "s", "raised": "sup", "lowered": "sub"}
_LAYOUT_TABLE = '<table role="presentation" width="100%" cellpadding="0" cellspacing="0" border="0"'


class Palette(NamedTuple):
    """The colours that can be read on one background."""

    text: str
    muted: str
    quoted: str
    link: str
    line: str
    button: str
    button_text: str


@dataclass(frozen=True)
class Place:
    """What an element inherits from those around it."""

    palette: Palette
    width: int = WIDTH
    is_boxed: bool = False
    """Inside a section or a column."""
    cells: int = 0
    """How many share the nearest row of a table that has a `data-table`."""
    table: str = ""
    """The `data-table` of the nearest table."""
    is_total: bool = False


@dataclass
class Opened:
    """An element whose end is still to come."""

    end: str
    place: Place
    columns: int = 0
    columns_seen: int = 0
    awaits_content: bool = False
    """A section or column in which no element has started yet."""


def with_styles(clean: str, brand: BrandColours, start: str) -> str:
    """`clean` must come from the sanitiser, which closes every element in order. `start` is the side lines begin on."""
    return _Styler(clean, brand, start).html()


class _Styler:
    def __init__(self, clean: str, brand: BrandColours, start: str) -> None:
        self._clean, self._brand, self._start = clean, brand, start
        self._on_light = Palette(
            INK, _MUTED, "#4a5163", brand.link_colour, _LINE, brand.colour, brand.button_text_colour
        )
        self._open = [Opened("", Place(self._on_light))]
        self._columns_at = _count_columns(clean)

    def html(self) -> str:
        paragraph = '<li><p style="margin:0 0 16px'
        # The visual editor sets a list item's text in a paragraph, whose margin would spread the list out.
        return _ELEMENT.sub(self._tag, self._clean).replace(paragraph, '<li><p style="margin:0 0 4px')

    def _tag(self, found: re.Match[str]) -> str:
        closing, name, written = found.groups()
        if not name:
            return found[0]
        if closing:
            return self._open.pop().end
        given, parent = read_attributes(written), self._open[-1]
        if name == "div":
            tag, opened = self._box(given, parent, self._columns_at[found.start()])
        elif name == "span":
            tag, opened = _span(given, parent.place)
        else:
            tag, opened = self._element(name, given, parent, self._columns_at[found.start()])
        parent.awaits_content = False
        if name not in _VOID:
            self._open.append(opened)
        return tag

    def _element(self, name: str, given: Attributes, parent: Opened, columns: int) -> tuple[str, Opened]:
        place = parent.place
        is_button = given.pop("data-button", None) is not None
        style = _style("button" if is_button else name, place.palette, self._start)
        if is_button:
            # Words in the brand's colour would vanish on a button of that colour.
            label = place.palette.button_text
            place = replace(place, palette=place.palette._replace(link=label, muted=label))
        elif name == "table":
            place = replace(place, table=given.pop("data-table", ""), is_total=False)
            if place.table:
                given |= {DATA_TABLE: "", "width": "100%", "cellpadding": "0", "cellspacing": "0"}
        elif name == "tr":
            place = replace(place, is_total=given.pop("data-total", None) is not None, cells=columns)
        elif name in ("td", "th") and place.table:
            given = {"align": self._start, "valign": "top"} | given
            style = _cell_style(name, given["align"] == "right", place)
            place = replace(place, width=place.width // max(place.cells, 1) - _CELL_PADDING)
        elif name in ("td", "th"):
            given.pop("rowspan", None)
        elif name == "p" and place.table:
            style = "margin:0"
        elif name == "img" and place.table and _is_wider(given.get("width", ""), place.width):
            given["width"] = str(place.width)
        elif name == "img" and place.is_boxed and _is_wider(given.get("width", ""), place.width):
            given["width"], style = str(place.width), f"width:100%;{style}"
        elif name in ("h2", "h3") and parent.awaits_content:
            style += ";margin-top:0"
        if side := given.pop("data-align", None):
            given["align"], style = side, f"{style};text-align:{side}"
        attributes = "".join(
            f' {key}="{value}"' for key, value in (given | {"style": style} if style else given).items()
        )
        return f"<{name}{attributes}>", Opened(f"</{name}>", place)

    def _box(self, given: Attributes, parent: Opened, columns: int) -> tuple[str, Opened]:
        place = parent.place
        if role := given.get("data-section"):
            return self._section(role, place)
        if height := given.get("data-spacer"):
            cell = f'<td height="{height}" style="height:{height}px;font-size:0;line-height:0">&nbsp;</td>'
            return f"{_LAYOUT_TABLE}><tr>{cell}</tr></table>", Opened("", place)
        if "data-columns" in given and columns:
            # Without a font size, the white space between two columns takes no room.
            tag = f'{_LAYOUT_TABLE}><tr><td style="font-size:0">{_for_outlook(f"{_LAYOUT_TABLE}><tr>")}'
            return tag, Opened(f"{_for_outlook('</tr></table>')}</td></tr></table>", place, columns)
        if "data-column" in given and parent.columns:
            return self._column(parent)
        return "", Opened("", place)

    def _section(self, role: str, place: Place) -> tuple[str, Opened]:
        brand, on_accent = self._brand, self._brand.button_text_colour
        background, palette = {
            "tint": (brand.tint_colour, self._on_light),
            "grey": ("#f4f5f8", self._on_light),
            "accent": (brand.colour, Palette._make([*[on_accent] * 6, brand.colour])),
            "dark": (INK, Palette(_WHITE, "#c4c8d4", "#c4c8d4", _WHITE, "#485066", _WHITE, INK)),
        }[role]
        # A mail program that darkens a message keeps the contrast only where both colours are on one element.
        style = f"background-color:{background};color:{palette.text};border-radius:8px"
        # The last block's own margin makes up the padding below.
        padding = f"padding:{_SECTION_PADDING}px {_SECTION_PADDING}px {_SECTION_PADDING - 16}px"
        cell = f'<td align="{self._start}" bgcolor="{background}" style="{padding};{style}">'
        inside = Place(palette, place.width - 2 * _SECTION_PADDING, is_boxed=True)
        tag = f'{_LAYOUT_TABLE} style="margin:0 0 16px"><tr>{cell}'
        return tag, Opened("</td></tr></table>", inside, awaits_content=True)

    def _column(self, row: Opened) -> tuple[str, Opened]:
        """Needs no media query, which a layout may lack and some mail programs drop.

        The width is huge in a narrow row and negative in a wide one, so either `max-width` or `min-width` decides.
        """
        share = max((100 - _GUTTER_PERCENT * (row.columns - 1)) * 10 // row.columns / 10, 1)
        width = f"width:{share:g}%;width:calc({_STACKS_BELOW * 1000}px - 100000%);min-width:{share:g}%;max-width:100%"
        tag = _for_outlook(f'<td width="{share:.0f}%" valign="top">')
        tag += f'<div style="display:inline-block;vertical-align:top;font-size:16px;{width}">'
        if row.columns_seen:
            gutter = f'<div style="display:inline-block;width:{_GUTTER_PERCENT}%"></div>'
            tag = _for_outlook(f'<td width="{_GUTTER_PERCENT}%">') + gutter + _for_outlook("</td>") + tag
        row.columns_seen += 1
        inside = replace(row.place, width=int(row.place.width * share / 100), is_boxed=True)
        return tag, Opened(f"</div>{_for_outlook('</td>')}", inside, awaits_content=True)


def _count_columns(clean: str) -> Counter[int]:
    """How many columns or cells stand directly in the element that starts at each position."""
    counts, starts = Counter[int](), [-1]
    for found in _ELEMENT.finditer(clean):
        if found[1]:
            starts.pop()
        elif found[2] and found[2] not in _VOID:
            counts[starts[-1]] += found[2] in ("td", "th") or ' data-column=""' in found[3]
            starts.append(found.start())
    return counts


def _for_outlook(html: str) -> str:
    return f"<!--[if mso]>{html}<![endif]-->"


def _is_wider(width: str, room: int) -> bool:
    return bool(re.fullmatch(r"[0-9]{1,5}", width)) and int(width) >= room > 0


def _span(given: Attributes, place: Place) -> tuple[str, Opened]:
    if role := given.get("data-colour"):
        colour = place.palette.link if role == "accent" else place.palette.muted
        return f'<span style="color:{colour}">', Opened("</span>", place)
    if name := _TEXT_TAGS.get(given.get("data-text", "")):
        return f"<{name}>", Opened(f"</{name}>", place)
    return "", Opened("", place)


def _cell_style(name: str, is_figure: bool, place: Place) -> str:
    palette, is_grid = place.palette, place.table == "grid"
    # Outer cells line up with the text around the table, unless they have a border.
    styles = ["padding:8px 10px" if is_grid else "padding:8px 0 8px 12px" if is_figure else "padding:8px 12px 8px 0"]
    # A layout that breaks long words anywhere would let a narrow table split an amount.
    styles.append("word-break:normal")
    if is_grid:
        styles.append(f"border:1px solid {palette.line}")
    elif place.table == "lines" and not place.is_total:
        styles.append(f"border-bottom:1px solid {palette.line}")
    if place.is_total:
        styles.append(f"border-top:2px solid {palette.text};font-weight:700")
    elif name == "th":
        styles.append(f"color:{palette.muted};font-size:14px;font-weight:600")
    return ";".join(styles)


def _style(name: str, palette: Palette, start: str) -> str:
    heading = f"color:{palette.text};font-weight:700;line-height:1.3"
    match name:
        case "h1":
            return f"margin:0 0 16px;font-size:24px;{heading}"
        case "h2":
            return f"margin:24px 0 12px;font-size:20px;{heading}"
        case "h3":
            return f"margin:20px 0 8px;font-size:17px;{heading}"
        case "p":
            return "margin:0 0 16px"
        case "ul" | "ol":
            return f"margin:0 0 16px;padding:0;padding-{start}:24px"
        case "blockquote":
            return f"margin:0 0 16px;padding:0 16px;border-{start}:3px solid #d9dce5;color:{palette.quoted}"
        case "table":
            return "width:100%;margin:0 0 16px;border-collapse:collapse"
        case "th" | "td":
            return f"padding:8px;border-bottom:{2 if name == 'th' else 1}px solid {palette.line}"
        case "hr":
            return f"margin:24px 0;border:0;border-top:1px solid {palette.line}"
        case "img":
            return "max-width:100%;height:auto;border:0"
        case "a":
            return f"color:{palette.link}"
        case "button":
            # Outlook ignores a link's padding, but draws its border.
            shape = f"display:inline-block;margin:4px 0;border:solid {palette.button};border-width:11px 22px"
            colours = f"background:{palette.button};color:{palette.button_text}"
            return f"{shape};border-radius:6px;{colours};font-weight:600;text-decoration:none"
    return ""
