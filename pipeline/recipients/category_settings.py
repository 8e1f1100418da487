"""Reads and changes all that staff set for categories. Only an admin may change `opt_in` or `hidden`."""

from sqlalchemy import Connection

from pipeline.base.claim_barrier import note_refusal
from pipeline.recipients.categories import describe_category, templates_by_category, texts_by_category
from pipeline.recipients.category_flags import CategoryFlags, get_flags, lock_flags, save_flags
from pipeline.runtime import audit
from pipeline.runtime.audit_actions import Action
from templates_store.base.errors import Invalid
from templates_store.documents.categories import CategorySettings, CategoryWords
from templates_store.documents.document import check_key


def load_categories(conn: Connection) -> dict[str, CategorySettings]:
    """Those for which anything is set, whether or not a template names them."""
    texts, flags = texts_by_category(conn), get_flags(conn)
    return {
        key: CategorySettings(
            texts={
                locale: CategoryWords(name=text.name, description=text.description)
                for locale, text in texts[key].items()
            },
            opt_in=key in flags.opt_in,
            hidden=key in flags.hidden,
        )
        for key in sorted({*texts, *flags.opt_in, *flags.hidden})
    }


def change_category(conn: Connection, key: str, given: CategorySettings, actor: str) -> None:
    """Applies the fields that were given, and keeps the others."""
    check_key(key)
    flags = lock_flags(conn)
    present = load_categories(conn).get(key, CategorySettings())
    wanted = present.model_copy(update={name: getattr(given, name) for name in given.model_fields_set})
    if (wanted.opt_in, wanted.hidden) != (present.opt_in, present.hidden):
        _check_hiding(conn, key, wanted)
        opt_in = flags.opt_in | {key} if wanted.opt_in else flags.opt_in - {key}
        save_flags(conn, CategoryFlags(opt_in, flags.hidden | {key} if wanted.hidden else flags.hidden - {key}))
        note_refusal(conn)
        kind = "opt-in" if wanted.opt_in else "hidden" if wanted.hidden else "neither opt-in nor hidden"
        audit.record(conn, actor, Action.CATEGORY_SET, key, category_kind=kind)
    for locale in sorted({*present.texts, *wanted.texts}):
        if (words := wanted.texts.get(locale)) != present.texts.get(locale):
            describe_category(conn, key, locale, words.name if words else "", words.description if words else "", actor)


def _check_hiding(conn: Connection, key: str, wanted: CategorySettings) -> None:
    if not wanted.hidden:
        return
    if wanted.opt_in:
        raise Invalid.field("hidden", "a hidden category cannot be opt-in, since nobody could say yes to it")
    documents = templates_by_category(conn).get(key, {})
    if optional := [document.name or each for each, document in documents.items() if not document.mandatory]:
        raise Invalid.field(
            "hidden", f"only a mandatory category can be hidden, and “{optional[0]}” in {key} is not mandatory"
        )
