"""The screen on which editors read and override what Zvonek itself says to recipients, one language at a time."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any, NamedTuple

from flask import flash, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose
from wtforms import ValidationError

from dashboard.admin.content.reviewing.shared_parts import as_task, behind
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import actor, member, service
from dashboard.web.forms import Form, fields
from pipeline.authoring.editing.part_changes import PartChange
from pipeline.authoring.publishing.shared_changes import change_shared
from pipeline.base.links import NOBODY
from pipeline.base.words import count_of
from templates_store.base.errors import NotFound
from templates_store.documents.catalogues import ENGLISH, LANGUAGES, PluralText
from templates_store.documents.locales import checked_locale, direction, languages, normal_locale
from templates_store.documents.phrases import Phrase, load_phrases
from templates_store.documents.recipient_words import GROUPS, OVERRIDABLE, override_key
from templates_store.documents.shared import Shared, SharedChange
from templates_store.documents.wording import (
    Wording,
    built_in,
    counted_forms,
    fault_in_text,
    languages_of,
    overridden,
    present_words,
)


class Box(NamedTuple):
    """One word, or one plural form of it."""

    word: str
    form: str
    numbers: list[float]

    @property
    def name(self) -> str:
        return f"word_{self.word}" + (f"_{self.form}" if self.numbers else "")

    def text_in(self, phrase: Phrase, locale: str) -> str:
        forms: Mapping[Any, str] = phrase.texts.get(locale, {})
        return forms.get(self.form) or forms.get("other", "")


class LanguageForm(Form):
    locale = fields.Select("Another language", lambda _: languages(), blank="Choose…", required=True)


class RecipientWordsView(Screen):
    title, slug = "Recipients’ words", "words"

    @expose("/")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def index(self) -> ResponseReturnValue:
        return self.go(".show", locale=LanguageForm.from_query().locale.data or ENGLISH)

    @expose("/<locale>")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def show(self, locale: str) -> str:
        locale = _locale(locale)
        with service().db.read() as conn:
            words, outdated = present_words(load_phrases(conn), OVERRIDABLE), behind(conn)
        return self.render(
            "admin/publishing/recipient_words.html",
            form=_form(locale)(url_for(".save", locale=locale), _values(words, locale)),
            another=LanguageForm(url_for(".index")),
            groups={title: [box for name in names for box in _boxes(name, locale)] for title, names in GROUPS.items()},
            locale=locale,
            locales=dict.fromkeys([*languages_of(words), locale]),
            is_built_in=locale in LANGUAGES,
            direction=direction(locale),
            words=words,
            built_in=built_in,
            fallback=Wording(locale, words),
            behind=outdated,
            preview=f"{service().links.preferences_url(NOBODY)}?lang={locale}",
        )

    @expose("/<locale>/save", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def save(self, locale: str) -> ResponseReturnValue:
        locale = _locale(locale)
        form = _form(locale).submitted()
        with service().db.read() as conn:
            saved = load_phrases(conn)
        typed = form.merged(_values(present_words(saved, OVERRIDABLE), locale))
        changed = {}
        for name in OVERRIDABLE:
            key, texts = override_key(name), {box.form: typed[box.name] for box in _boxes(name, locale)}
            if (phrase := overridden(name, saved.get(key), locale, texts)) != saved.get(key):
                changed[key] = phrase
        if changed:
            change, based_on = SharedChange(phrases=changed), Shared(phrases=saved)
            wanted = PartChange(change=change, based_on=change.before(based_on).as_shared())
            if progress := as_task(wanted, "Saved", url_for(".show", locale=locale)):
                return progress
            change_shared(service(), change, actor(), as_admin=member().is_admin, based_on=based_on)
        flash(f"Saved {count_of(len(changed), 'text')}." if changed else "Nothing was changed.", "good")
        return self.go(".show", locale=locale)


def _locale(text: str) -> str:
    try:
        return normal_locale(checked_locale(text))
    except ValueError:
        raise NotFound("There is no such language.") from None


def _boxes(name: str, locale: str) -> Iterator[Box]:
    is_plural = isinstance(OVERRIDABLE[name], PluralText)
    for form, numbers in (counted_forms(locale) if is_plural else {"other": []}).items():
        yield Box(name, form, numbers)


def _values(words: Mapping[str, Phrase], locale: str) -> dict[str, str]:
    return {box.name: box.text_in(words[name], locale) for name in OVERRIDABLE for box in _boxes(name, locale)}


def _form(locale: str) -> type[Form]:
    boxes = [box for name in OVERRIDABLE for box in _boxes(name, locale)]
    return Form.with_fields(
        {box.name: fields.Text(_label(box), validators=[partial(_check, box, locale)]) for box in boxes}
    )


def _label(box: Box) -> str:
    english = box.text_in(built_in(box.word), ENGLISH)
    numbers = ", ".join(f"{number:,}" for number in box.numbers) + "…" * (len(box.numbers) > 2)
    return f"{english} (for {numbers})" if numbers else english


def _check(box: Box, locale: str, _: Form, field: fields.Text) -> None:
    if fault := fault_in_text(box.word, locale, box.form, field.data):
        raise ValidationError(fault)
