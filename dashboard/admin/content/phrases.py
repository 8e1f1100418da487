"""The Phrases screen."""

from collections import Counter

from flask import request, url_for
from flask.typing import ResponseReturnValue
from flask_admin import expose

from dashboard.admin.content.phrase_form import PhraseForm, form_for, typed_phrase, values_of
from dashboard.admin.content.reviewing.pages import render_under
from dashboard.admin.content.reviewing.shared_parts import (
    RemovalForm,
    behind,
    form_context,
    present_parts,
    remove_part,
    save_change,
)
from dashboard.admin.screen import Screen
from dashboard.staff.roles import Permission
from dashboard.web import guards
from dashboard.web.context import service
from templates_store.base.errors import Invalid, NotFound
from templates_store.documents.phrases import BUILT_IN, list_phrases
from templates_store.documents.plurals import plural_examples
from templates_store.documents.shared import SharedChange
from templates_store.store.drafts import written_locales
from templates_store.store.versions import live_copies


class PhrasesView(Screen):
    title, slug = "Phrases", "phrases"

    @expose("/")
    @guards.staff(Permission.EDIT_TEMPLATES)
    def index(self) -> str:
        with service().db.read() as conn:
            context = {"phrases": list_phrases(conn), "locales": written_locales(conn), "behind": behind(conn)}
            uses = Counter(key for copies in live_copies(conn).values() for key in copies.phrases)
        return render_under(self, "layouts", "phrases", uses=uses, **context)

    @expose("/new", methods=["GET", "POST"])
    @expose("/edit/<key>", methods=["GET", "POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def edit(self, key: str = "") -> ResponseReturnValue:
        shared = present_parts()
        saved = shared.phrases.get(key)
        if request.method == "POST":
            form = form_for(PhraseForm.submitted(check=False).typed_locales()).submitted(check=False)
            if form.pressed("add"):
                return form.show_again()
            form.check()
            if not key and form.key.data in shared.phrases:
                raise Invalid.field("key", "There is already a phrase with this key. Choose another.")
            done = "Somebody had deleted this phrase. It is back" if key and not saved else "Saved"
            phrase = typed_phrase(form, key or form.key.data, saved)
            return save_change(SharedChange.of(phrase), shared, url_for(".index"), done)
        sent = PhraseForm()
        if key and not (saved or sent.was_sent_back):
            raise NotFound(f"There is no phrase {key!r}.")
        with service().db.read() as conn:
            own = [saved.locale_for(saved.source_locale), *saved.texts] if saved else ["en"]
            # A form that was sent back keeps its languages: a box that it did not have would come back empty.
            locales = list(dict.fromkeys(sent.typed_locales() or [own[0], *written_locales(conn), *own]))
        context = form_context(SharedChange(phrases={key: None}), shared) | {"is_built_in": key in BUILT_IN}
        context["form"] = form_for(locales)(values=values_of(saved, locales))
        context["removal"] = RemovalForm(url_for(".remove", key=key)) if saved else None
        return render_under(
            self, "layouts", "phrase", key=key, saved=saved, locales=locales, examples=plural_examples, **context
        )

    @expose("/edit/<key>/remove", methods=["POST"])
    @guards.staff(Permission.EDIT_TEMPLATES)
    def remove(self, key: str) -> ResponseReturnValue:
        return remove_part(SharedChange(phrases={key: None}), key in BUILT_IN, url_for(".index"))
