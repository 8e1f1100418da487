"""Rewrites Jinja's syntax errors in plain words, with the fix."""

import re

from jinja2 import TemplateSyntaxError

from templates_store.base.errors import Problem

_LOOP = "write `{% for item in data.items %}` … `{% endfor %}`"
_CONDITION = "write `{% if data.name %}` … `{% else %}` … `{% endif %}`"
_FOREIGN = "is another tool’s syntax;"
# Looked for on the line of the error.
_HABITS = {
    r"\{\{~?\s*[#/]each": f"`{{{{#each}}}}` {_FOREIGN} {_LOOP}",
    r"\{\{~?\s*[#/^](if|unless)": f"`{{{{#if}}}}` {_FOREIGN} {_CONDITION}",
    r"\{\{~?\s*[#/^]": f"`{{{{#…}}}}` {_FOREIGN} to repeat, {_LOOP}; to choose, {_CONDITION}",
    r"\{\{\{": f"`{{{{{{x}}}}}}` {_FOREIGN} write two braces, as in `{{{{ data.x }}}}`",
    r"\{\{\s*>": f'`{{{{> …}}}}` {_FOREIGN} use a layout, or a phrase: `{{{{ t("key") }}}}`',
    r"\{\{\s*!": f"`{{{{! …}}}}` {_FOREIGN} write a comment as `{{# … #}}`",
    r"\{\{-?\s*[.$]\w": f"`{{{{ .Name }}}}` {_FOREIGN} write `{{{{ data.name }}}}`",
    r"\{\{[^{}]{0,200}\|\s*\w+\s*:": f'`| filter: value` {_FOREIGN} write `| default("there")`',
    r"\{%-?\s*(elsif|elseif|else if)\b": "write `{% elif … %}`",
    r"\{%-?\s*unless\b": f"`unless` {_FOREIGN} write `{{% if not … %}}` … `{{% endif %}}`",
    r"\{%-?\s*assign\b": f"`assign` {_FOREIGN} write `{{% set name = … %}}`",
    r"\{\{\s*\}\}": "the braces are empty; put a variable in them, as in `{{ recipient.name }}`",
    r"\{[{%][^{}]{0,200}[“”„‘’]": 'a tag holds a curly quotation mark; use straight ones, as in `"text"`',
    r"\{[{%][^{}]{0,200}&(\w+|#\d+);": "a tag holds an HTML entity such as `&gt;`; type the character itself",
    r"\{[{%][^{}]{0,200}(&&|\|\|)": "write `and` and `or` in place of `&&` and `||`",
    r"\{%-?\s*(el)?if [^{}=!<>]{1,200}=[^=]": "to compare, write `==`",
}
_OPEN_TAG = re.compile(r"\{\{(?=((?>(?!\}\}|\{[{%]).)*+)(\}\})?)|\{%(?=((?>(?!%\}|\{[{%]).)*+)(%\})?)", re.DOTALL)
_BLOCK = re.compile(r"\{%[-+]?\s*(end)?(if|for|with|raw)\b")


def explain_syntax(error: TemplateSyntaxError, source: str) -> Problem:
    message, lines = error.message or "", source.split("\n")
    if "`" in message:
        return Problem(message, error.lineno)
    line = "".join(lines[error.lineno - 1 : error.lineno])
    if words := next((words for pattern, words in _HABITS.items() if re.search(pattern, line)), None):
        return Problem(words, error.lineno)
    if "end of comment" in message:
        return Problem("`{#` starts a comment that no `#}` ends; for text, put a space after the brace", error.lineno)
    return _open_tag(source, error.lineno) or _open_block(source, message) or Problem(_reworded(message), error.lineno)


def _open_tag(source: str, last_line: int) -> Problem | None:
    for found in _OPEN_TAG.finditer(source):
        if not (found[2] or found[4]):
            line, closer = source.count("\n", 0, found.start()) + 1, "}}" if found[0] == "{{" else "%}"
            return Problem(f"`{found[0]}` is never closed; end it with `{closer}`", line) if line <= last_line else None
    return None


def _open_block(source: str, message: str) -> Problem | None:
    if "innermost block" not in message or ("unknown tag" in message and "tag 'end" not in message):
        return None
    unclosed: list[re.Match[str]] = []
    for found in _BLOCK.finditer(source):
        if not found[1]:
            unclosed.append(found)
        elif unclosed and unclosed[-1][2] == found[2]:
            unclosed.pop()
        else:
            break
    if not unclosed:
        return None
    name, line = unclosed[-1][2], source.count("\n", 0, unclosed[-1].start()) + 1
    return Problem(f"`{{% {name} %}}` is never closed; end it with `{{% end{name} %}}`", line)


def _reworded(message: str) -> str:
    if unknown := re.search(r"unknown tag '(\w+)'", message):
        name = unknown[1][:40]
        if name.startswith(("end", "el")):
            return f"`{{% {name} %}}` belongs to no open block; remove it, or add the `if` or `for` that starts it"
        return f"`{{% {name} %}}` is not a statement; use `if`, `for` or `set`, or print a value with `{{{{ … }}}}`"
    if re.search(r"unexpected char .['\"]", message):
        return "a quotation mark is never closed"
    if re.search(r"got 'end of|unexpected 'end of", message):
        return "something is missing at the end of this tag"
    if stray := re.search(r"(?:got|unexpected(?: char)?) '(.{1,40}?)'", message):
        return f"`{stray[1]}` was not expected here; a name has no spaces, and a text needs quotation marks"
    return "this tag cannot be read; check its brackets and quotation marks"
