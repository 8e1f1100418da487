"""Checks and renders `from` and `reply_to`. Whatever a tag prints in a name stays a name."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from templates_store.base.errors import BrokenTemplate, Problem
from templates_store.documents.content import has_tags, split_mailbox
from templates_store.engine.fields import Outline, load_field, outline_of, run_field
from templates_store.engine.masking import MASK

LONGEST_NAME = 200
# A header is copied into replies, bounces and logs, so it gets neither a secret nor a signed link.
_WITHHELD = ("unsubscribe_url", "preferences_url", "mute_url", "digest")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def check_mailbox(field: str, written: str, secret_fields: Collection[str] = ()) -> Outline:
    """Raises BrokenTemplate if the `from` or `reply_to` could not be sent."""
    source, address = _name_and_address(written) if field == "from" else (written, "")
    if has_tags(address):
        raise BrokenTemplate(Problem("only the name can hold tags, as in `{{ data.name }} <shop@example.com>`"))
    outline = outline_of(source)
    if secret := next((path[0] for path in sorted(outline.reads) if path[0] in secret_fields), None):
        raise BrokenTemplate(Problem(f"`data.{secret}` is secret, so it cannot go into a header"))
    if name := next((each for each in _WITHHELD if each in outline.names), None):
        raise BrokenTemplate(Problem(f"`{name}` cannot go into a header"))
    return outline


def render_mailbox(
    field: str, written: str, variables: Mapping[str, Any], secret_fields: Collection[str]
) -> str | None:
    """Returns None for a `reply_to` that prints nothing."""
    allowed = {name: value for name, value in variables.items() if name not in _WITHHELD}
    if secret_fields:
        allowed["data"] = {name: value for name, value in variables["data"].items() if name not in secret_fields}
    if field == "from":
        source, address = _name_and_address(written)
        return _joined(run_field(load_field(source), allowed), address)
    if not (text := run_field(load_field(written), allowed).strip()) or MASK in text:
        return None
    name, address = _name_and_address(text)
    try:
        return _joined(name, split_mailbox(address)[1])
    except ValueError:
        raise BrokenTemplate(Problem("this does not come out as one e-mail address")) from None


def _name_and_address(text: str) -> tuple[str, str]:
    name, _, address = text.strip().removesuffix(">").rpartition("<")
    name = name.strip()
    return name[1:-1] if name.startswith('"') and name.endswith('"') else name, address


def _joined(name: str, address: str) -> str:
    name = " ".join(_CONTROLS.sub(" ", name).split())[:LONGEST_NAME]
    return '"{}" <{}>'.format(re.sub(r'(["\\])', r"\\\1", name), address) if name else address
