"""Turns MJML and `rich` markup, with their Jinja tags hidden, into HTML for mail."""

import re
from collections import Counter
from itertools import pairwise

import nh3
from mjml import mjml2html

from templates_store.base.errors import BrokenTemplate, Problem
from templates_store.documents.brand import BrandColours
from templates_store.engine.budget import OUTPUT
from templates_store.engine.stylesheets import inline_css, set_attributes
from templates_store.engine.tags import HiddenTags
from templates_store.rendering.mjml_source import MjmlSource
from templates_store.rendering.rich_styles import CHOICES, with_styles

# The MJML parser recurses, and would take the process down with its stack.
DEEPEST = 100
# Chromium nests no deeper either.
DEEPEST_SHOWN = 512
RICH_TAGS = {"h1", "h2", "h3", "p", "strong", "em", "b", "i", "ul", "ol", "li", "blockquote", "br", "hr", "a", "img"}
RICH_TAGS |= {"table", "tr", "th", "td"}
_VOID = {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
_END_IS_OPTIONAL = {"p", "li", "dt", "dd", "tr", "td", "th"}
_NEVER_NESTED = _VOID | _END_IS_OPTIONAL | {"a", "script", "style", "title"}
_COMMENT_OR_ELEMENT = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(/?)([^\W\d][\w:-]*+)((?>[^<>"']|"[^"]*+"|'[^']*+')*+)""", re.DOTALL
)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CONTAINERS = "body|section|column|group|wrapper|hero|social|navbar|accordion|carousel"
_BETWEEN_COMPONENTS = rf"(?:<mj-(?:{_CONTAINERS})(?![\w-])[^<>]*+>|</mj-[\w-]+>|<mj-[^<>]*/>)"
_BETWEEN_CELLS = r"(?i:<(?:table|tbody|thead|tfoot|tr)\b[^<>]*+>|</(?:tbody|thead|tfoot|tr|th|td)>)"
_CLEANER = nh3.Cleaner(
    tags=RICH_TAGS | CHOICES.keys(),
    attributes={
        "a": {"href", "data-button", "data-untracked"},
        "img": {"src", "alt", "width"},
        "ol": {"start"},
        "td": {"align", "colspan", "rowspan"},
        "th": {"align", "colspan", "rowspan"},
    },
    tag_attribute_values=CHOICES,
    strip_comments=False,
    link_rel=None,
    url_schemes={"http", "https", "mailto", "tel", "sms"},
)


def mjml_to_html(text: str, hidden: HiddenTags) -> str:
    text = hidden.token.sub(lambda found: _without_comment(found, hidden), text)
    _check_depth(text, _VOID | _END_IS_OPTIONAL)
    # MJML takes no text around its root, nor in some containers, but it keeps comments.
    lead = re.match(rf"(?:\s*{hidden.token.pattern})*", text)
    assert lead
    source = MjmlSource("\n" * lead[0].count("\n") + text[lead.end() :], hidden)
    structure = _as_comments(source.structure, _BETWEEN_COMPONENTS, hidden)
    _check_depth(structure, _VOID)
    try:
        html = source.restore(_from_comments(mjml2html(structure, fonts={}), hidden))
    except ValueError as error:
        raise BrokenTemplate(_mjml_problem(str(error), structure, text, hidden)) from None
    if len(html) > OUTPUT:
        raise BrokenTemplate(Problem(f"the result is longer than the limit of {OUTPUT:,} characters"))
    if unknown := re.search(r"<mj-[\w-]+", _COMMENT.sub("", html)):
        line = hidden.line_after(text[: text.lower().find(unknown[0])])
        raise BrokenTemplate(Problem(f"`{unknown[0]}>` is not an MJML component, or cannot stand here", line))
    if source.html_attributes:
        html = set_attributes(html, source.html_attributes)
    if source.inline_css:
        html = inline_css(html, source.inline_css)
    html = "".join(lead[0].split()) + "\n".join([*source.file_start, html])
    # A rule that matches nothing is left out, and the tags in its values with it.
    words = "MJML has no place for this tag; move it into the text, a link or a colour"
    _check_kept(text, html + source.inline_css, hidden, words)
    return html


def _as_comments(text: str, after: str, hidden: HiddenTags) -> str:
    return re.sub(rf"({after})((?:\s*{hidden.token.pattern})+)", r"\1<!--\2-->", text)


def _from_comments(html: str, hidden: HiddenTags) -> str:
    return re.sub(rf"<!--((?:\s*{hidden.token.pattern})+)-->", r"\1", html)


def _without_comment(found: re.Match[str], hidden: HiddenTags) -> str:
    tag = hidden.tags[int(found[1])]
    return "\n" * tag.count("\n") if tag.startswith("{#") else found[0]


def _mjml_problem(message: str, structure: str, text: str, hidden: HiddenTags) -> Problem:
    """mrml names a place in the structure, which has the same lines as the text."""
    if "<mjml" not in structure:
        return Problem("MJML starts with `<mjml><mj-body>` and ends with `</mj-body></mjml>`", 1)
    position = re.search(r"position (\d+)|at (\d+):\d+", message)
    if position and position[2]:
        lines = int(position[2])
    else:
        lines = structure.encode()[: int(position[1]) if position else None].count(b"\n") + 1
    line = hidden.line_after("\n".join(text.split("\n")[:lines]))
    if "include" in message:
        return Problem("`mj-include` cannot be used; paste the part in", line)
    return Problem("the MJML is not valid here; check that every tag is closed, in order, and may stand here", line)


def _check_depth(text: str, left_open: set[str]) -> None:
    depth = 0
    for closing, name, rest in _COMMENT_OR_ELEMENT.findall(text):
        if name and name.lower() not in left_open and not rest.endswith("/"):
            depth = max(depth - 1, 0) if closing else depth + 1
        if depth > DEEPEST:
            raise BrokenTemplate(Problem(f"tags are nested more than {DEEPEST} deep; is a closing tag missing?"))


def flattened(html: str) -> str:
    """Drops the tags that open below `DEEPEST_SHOWN`: an HTML parser's time grows with the square of the depth."""
    if html.count("<") <= DEEPEST_SHOWN:
        return html
    left_open: Counter[str] = Counter()
    depth = 0

    def kept(tag: re.Match[str]) -> str:
        nonlocal depth
        if (name := (tag[2] or "a").lower()) in _NEVER_NESTED:
            return tag[0]
        if not tag[1] and depth >= DEEPEST_SHOWN:
            # The match ends before the tag's `>`, which then closes an empty comment.
            return "<!----"
        step = -min(left_open[name], 1) if tag[1] else 1
        left_open[name] += step
        depth += step
        return tag[0]

    return _COMMENT_OR_ELEMENT.sub(kept, html)


def _check_kept(before: str, after: str, hidden: HiddenTags, words: str) -> None:
    lost = set(hidden.numbers_in(before)) - set(hidden.numbers_in(after))
    if lost := {number for number in lost if not hidden.tags[number].startswith("{#")}:
        raise BrokenTemplate(Problem(words, hidden.origins[min(lost)].line))


def rich_to_html(text: str, hidden: HiddenTags, brand: BrandColours, start: str) -> str:
    """Sanitises the markup and gives it inline styles. `start` is the side on which lines begin."""
    _check_depth(text, _VOID | {"p", "li"})
    text = _COMMENT.sub("", text)
    # An HTML parser moves text that stands between a table's rows out of the table, but leaves comments in place.
    clean = _from_comments(_CLEANER.clean(_as_comments(text, _BETWEEN_CELLS, hidden)), hidden)
    _check_kept(text, clean, hidden, "this tag is in markup that the visual format removes; use HTML")
    if moved := [before for before, after in pairwise(hidden.numbers_in(clean)) if before > after]:
        words = "this tag would be moved; check that the HTML around it is closed in order"
        raise BrokenTemplate(Problem(words, hidden.origins[moved[0]].line))
    return with_styles(clean, brand, start)
