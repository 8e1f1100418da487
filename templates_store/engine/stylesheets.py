"""Applies CSS to HTML by editing its start tags in place.

A library that inlines CSS also rewrites the HTML around it. That would move the template's statements out of tables
and close what an author left open, so the library is only asked which rules match which tag.
"""

import re
from collections.abc import Callable

from css_inline import CSSInliner
from lxml.html import document_fromstring, tostring

_COMMENT_OR_START_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(?:style|script)\b.*?(?:</(?:style|script)|\Z)"""
    r"""|<([a-z][\w:-]*+)((?>[^<>"']|"[^"]*+"|'[^']*+')*+)>""",
    re.DOTALL | re.IGNORECASE,
)
_ATTRIBUTE = re.compile(r"""([^\s=/>"']++)(?:\s*+=\s*+(?:"([^"]*+)"|'([^']*+)'|((?>[^\s/>]|/(?!$))*+)))?""")
_DECLARATION = re.compile(r"""(?>[^;"'(]|"[^"]*+"|'[^']*+'|\([^()]*+\)|["'(])++""")
IMPORTANT = re.compile(r"(?<!\s)\s*+!\s*+important\b", re.IGNORECASE)
_MARK = "data-zvonek-tag"
_TABLE_PARTS = ("table", "tr", "td", "th", "thead", "tbody", "tfoot", "caption", "col", "colgroup")
# Outlook reads these attributes, and ignores the properties.
_TABLE_ATTRIBUTES = {"background-color": "bgcolor", "text-align": "align", "vertical-align": "valign"}
_SIZED = ("table", "td", "th", "img")

Attributes = dict[str, str]


def read_attributes(written: str) -> Attributes:
    """The values as written, with entities left as they are. Of two with one name, the first counts."""
    attributes: Attributes = {}
    for name, *spellings in _ATTRIBUTE.findall(written):
        attributes.setdefault(name, "".join(spellings))
    return attributes


def declarations(style: str) -> list[tuple[str, str]]:
    """Each property, in lower case, with its value."""
    split = (each.partition(":") for each in _DECLARATION.findall(style))
    return [(name.strip().lower(), value.strip()) for name, colon, value in split if colon]


def inline_css(html: str, css: str) -> str:
    """A tag's own style wins over a rule, unless the rule is `!important`. At-rules and `:hover` are left out."""
    return _edit_matching(html, css, _styled)


def set_attributes(html: str, by_selector: list[tuple[str, Attributes]]) -> str:
    css = "\n".join(f"{selector} {{--rule-{number}: 1}}" for number, (selector, _) in enumerate(by_selector))

    def given(name: str, own: Attributes, style: str) -> Attributes:
        rules = sorted(map(int, re.findall(r"--rule-(\d+)", style)))
        return {key: value for number in rules for key, value in by_selector[number][1].items()}

    return _edit_matching(html, css, given)


def _styled(name: str, own: Attributes, style: str) -> Attributes:
    weak, strong = list[str](), list[str]()
    for key, value in declarations(style):
        (strong if IMPORTANT.search(value) else weak).append(f"{key}:{IMPORTANT.sub('', value)}")
    merged = ";".join(filter(None, [*weak, own.get("style", "").strip().removesuffix(";"), *strong]))
    changes, styles = {"style": merged}, dict(declarations(merged))
    if name in _TABLE_PARTS:
        changes |= {attribute: styles[key] for key, attribute in _TABLE_ATTRIBUTES.items() if key in styles}
    for key in ("width", "height") if name in _SIZED else ():
        if size := re.fullmatch(r"([\d.]+)px|(auto)" + r"|([\d.]+%)" * (name != "img"), styles.get(key, "")):
            changes[key] = "".join(size.groups(""))
    return changes


def _edit_matching(html: str, css: str, changes: Callable[[str, Attributes, str], Attributes]) -> str:
    """`changes` gets a matching tag's name, its attributes and the rules' declarations, and says what to set."""
    styles = _styles_by_position(html, css)

    def edited(found: re.Match[str]) -> str:
        if found.start() not in styles:
            return found[0]
        own = {name.lower(): value for name, value in reversed(read_attributes(found[2]).items())}
        new = changes(found[1].lower(), own, styles[found.start()])
        kept = _ATTRIBUTE.sub(lambda each: "" if each[1].lower() in new else each[0], found[2])
        added = "".join(f' {name}="{quoted(value)}"' for name, value in new.items())
        closed = kept.endswith("/")
        return f"<{found[1]}{kept.removesuffix('/').rstrip()}{added}{' /' * closed}>"

    return _COMMENT_OR_START_TAG.sub(edited, html)


def _styles_by_position(html: str, css: str) -> dict[int, str]:
    def with_mark(found: re.Match[str]) -> str:
        if not found[1]:
            return found[0]
        # From each `<!--` or `&{` in an attribute, lxml's writer searches the rest of the value for its end.
        return f'<{found[1]} {_MARK}="{found.start()}" {found[2].replace("<!--", "").replace("&{", "")}>'

    marked = _COMMENT_OR_START_TAG.sub(with_mark, html)
    # lxml limits how deep tags nest, which the inliner's own parser does not.
    page = document_fromstring(f"<!doctype html><html>{marked}")
    for element in page.iterfind(".//*[@style]"):
        del element.attrib["style"]
    inliner = CSSInliner(inline_style_tags=False, load_remote_stylesheets=False, extra_css=css)
    inlined = document_fromstring(inliner.inline(tostring(page, encoding="unicode")))
    return {int(each.attrib[_MARK]): each.attrib["style"] for each in inlined.iterfind(f".//*[@{_MARK}][@style]")}


def quoted(value: str) -> str:
    """Makes HTML text fit between double quotation marks."""
    return value.replace('"', "&quot;")
