"""Reads MJML as the official compiler does, and hands mrml only the structure.

The official compiler copies attribute values and the content of "ending tags" such as `mj-text` into the mail as they
are. mrml parses that content as XML and prints it again, which drops spaces, refuses ordinary HTML and garbles
characters. So both are replaced by placeholder words, and put back into the HTML that mrml makes.
"""

import re
import secrets

from templates_store.base.errors import BrokenTemplate, Problem
from templates_store.engine.stylesheets import Attributes, quoted, read_attributes
from templates_store.engine.tags import HiddenTags

ENDING_TAGS = {
    f"mj-{name}"
    for name in (
        *("text", "button", "table", "raw", "navbar-link", "social-element", "accordion-title", "accordion-text"),
        *("title", "preview", "style", "html-attribute"),
    )
}
_COMMENT_OR_TAG = re.compile(
    r"""<!--.*?(?:-->|\Z)|<(?:\?xml|!doctype)\b[^<>]*+>|\A\ufeff|<(/?)([a-z][\w:-]*+)((?>[^<>"']|"[^"]*+"|'[^']*+')*+)>""",
    re.DOTALL | re.IGNORECASE,
)
_COMMENT_OR_COMPONENT = re.compile(r"<!--.*?(?:-->|\Z)|</(mj-[\w-]++)\s*+>|<(mj-)", re.DOTALL | re.IGNORECASE)
# mrml prints attribute values as Rust would in a debugger.
_GARBLED = re.compile(r'(?:[^ -~]|[\\"])+')
# In the other attributes a line break only separates values, and mrml must see that it does.
_PROSE = ("alt", "title")
# The official compiler reads a bare number as the size of these in pixels, and mrml ignores it.
_SIZED = ("mj-body", "mj-group", "mj-column", "mj-image", "mj-button")
_SHORT_COLOUR = re.compile("#[0-9a-fA-F]{3}")
_CSS_VALUE = re.compile(r"(?<=[{;])\s*+[\w-]++\s*+:[^;{}]*+(?=[;}])")
# Places in which mrml takes no comment, and where one would not reach the mail.
_WITHOUT_COMMENTS = ("", "mjml", "mj-attributes", "mj-html-attributes", "mj-selector")
# Where the HTML that mrml itself writes differs from the official compiler's, and what that writes.
_CORRECTIONS = {
    r'(<a [^<>]*class="mj-link[^<>]*>[^<>]*</a>)': r"\1 ",
    r'(<a [^<>]*)(><img [^<>]*?( title="[^"]*"))': r"\1\3\2",
    r'(<img [^<>]*?\bwidth="\d+)\.\d+': r"\1",
    r'(<td style="width:\d+)\.\d+': r"\1",
    r'(<td [^<>]*?) vertical-align="middle"': r"\1",
    r"<img (?![^<>]*\balt=)": '<img alt="" ',
}


def can_inline(css: str, hidden: HiddenTags) -> bool:
    """Whether every Jinja tag in the CSS prints a property's value. Any other could change which rules there are."""
    has_statement = any(tag.startswith("{%") for tag in hidden.found_in(css))
    return not has_statement and not any(tag.startswith("{{") for tag in hidden.found_in(_CSS_VALUE.sub("", css)))


def _as_mrml_needs(tag: str, attribute: str, value: str) -> str:
    """The value with which mrml does what the official compiler does with the written one."""
    if attribute == "mj-class":
        # Officially the last class wins, and in mrml the first.
        return " ".join(reversed(value.split()))
    if tag in _SIZED and attribute in ("width", "height") and value.isdecimal():
        return f"{value}px"
    if tag.startswith("mj-") and attribute.endswith("color") and _SHORT_COLOUR.fullmatch(value):
        # Outlook misreads three digits.
        return "#" + "".join(digit * 2 for digit in value[1:])
    return value


class MjmlSource:
    """`structure` has as many lines as the source, so that mrml's errors can be traced."""

    def __init__(self, text: str, hidden: HiddenTags) -> None:
        self.inline_css = ""
        self.file_start: list[str] = []
        self.html_attributes: list[tuple[str, Attributes]] = []
        self._text, self._hidden = text, hidden
        self._lifted: dict[str, int] = {}
        self._prefix = f"zv{secrets.token_hex(4)}m"
        self._open: list[str] = []
        pieces, done = [], 0
        while found := _COMMENT_OR_TAG.search(text, done):
            written, end = self._read(found)
            lost_lines = text.count("\n", found.start(), end) - written.count("\n")
            pieces += [text[done : found.start()], written, "\n" * lost_lines]
            done = end
        self.structure = "".join([*pieces, text[done:]])

    def restore(self, html: str) -> str:
        """Corrects mrml's HTML, and then puts the content and the characters back in place of their placeholders."""
        for pattern, correction in _CORRECTIONS.items():
            html = re.sub(pattern, correction, html)
        html = re.sub(rf">{self._prefix}title({self._prefix}\d+z)", r' title="\1">', html)
        lifted = list(self._lifted)
        return re.sub(rf"{self._prefix}(\d+)z", lambda found: lifted[int(found[1])], html)

    def _lift(self, text: str) -> str:
        return f"{self._prefix}{self._lifted.setdefault(text, len(self._lifted))}z" if text else ""

    def _read(self, found: re.Match[str]) -> tuple[str, int]:
        """What mrml is given for this tag or comment, and where in the source that ends."""
        if not found[2]:
            return self._comment(found[0]), found.end()
        name = found[2].lower()
        attributes = {key: _as_mrml_needs(name, key, value) for key, value in read_attributes(found[3]).items()}
        is_ours = name in ("mj-html-attributes", "mj-selector")
        if found[1]:
            if self._open[-1:] == [name]:
                self._open.pop()
            return "" if is_ours else f"</{name}>", found.end()
        if name == "mj-selector":
            self.html_attributes.append((attributes.get("path", ""), {}))
        if name in ENDING_TAGS:
            if found[3].endswith("/"):
                return self._ending_tag(name, attributes, ""), found.end()
            if closing := self._closing_tag(name, found.end()):
                content = self._text[found.end() : closing.start()].strip(" \t\n")
                return self._ending_tag(name, attributes, content), closing.end()
        if name.startswith("mj") and not found[3].endswith("/"):
            self._open.append(name)
        return "" if is_ours else f"<{name}{self._written(attributes)}{'/' * found[3].endswith('/')}>", found.end()

    def _comment(self, comment: str) -> str:
        if "".join(self._open[-1:]) in _WITHOUT_COMMENTS or not comment.startswith("<!--"):
            return ""
        return f"<!--{self._lift(comment[4:-3])}-->" if comment.endswith("-->") else comment

    def _closing_tag(self, name: str, start: int) -> re.Match[str] | None:
        """None if the content holds a component, which only mrml can render."""
        for found in _COMMENT_OR_COMPONENT.finditer(self._text, start):
            if found[1] and found[1].lower() == name:
                return found
            if found[2]:
                return None
        line = self._hidden.line_after(self._text[:start])
        raise BrokenTemplate(Problem(f"`<{name}>` is never closed; end it with `</{name}>`", line))

    def _ending_tag(self, name: str, attributes: Attributes, content: str) -> str:
        if name == "mj-style" and attributes.get("inline") == "inline" and can_inline(content, self._hidden):
            self.inline_css += content + "\n"
        elif name == "mj-raw" and self._open == ["mjml"] and attributes.get("position") == "file-start":
            self.file_start.append(content)
        elif name == "mj-html-attribute" and self._open[-1:] == ["mj-selector"]:
            self.html_attributes[-1][1][attributes.get("name", "")] = content
        elif content := self._lift(quoted(content) if name == "mj-title" else content):
            if name == "mj-button" and (title := attributes.get("title")):
                # mrml leaves this attribute out, so it travels at the start of the content.
                content = f"{self._prefix}title{self._lift(quoted(title))}{content}"
            return f"<{name}{self._written(attributes)}>{content}</{name}>"
        else:
            return f"<{name}{self._written(attributes)}/>"
        return ""

    def _written(self, attributes: Attributes) -> str:
        written = ""
        for name, value in attributes.items():
            value = value if name in _PROSE else re.sub(r"[ \t\n]+", " ", value)
            value = _GARBLED.sub(lambda found: self._lift(quoted(found[0])), value)
            written += f' {name}="{value}"'
        return written
