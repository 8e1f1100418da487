"""Works out what a translator's file would change, before anything is saved."""

from collections import defaultdict
from collections.abc import Set
from dataclasses import dataclass, field

from pydantic import ValidationError
from sqlalchemy import Connection

from templates_store.base.errors import Invalid
from templates_store.documents.blocks import Block, load_blocks
from templates_store.documents.content import FIELD_LIMIT
from templates_store.documents.locales import checked_locale, normal_locale
from templates_store.documents.phrases import Phrase, list_phrases
from templates_store.translations.entries import Returned, ReturnedFile, TranslationEntry, entries_for, mark_of
from templates_store.translations.variables import compare
from templates_store.translations.workload import excess


@dataclass(frozen=True)
class TranslationEdit:
    entry: TranslationEntry
    returned: Returned
    warnings: list[str]

    @property
    def mark(self) -> str:
        """Names the edit, and changes when somebody alters the text that it would replace, or its source."""
        return mark_of(repr(self.entry))

    @property
    def conflict(self) -> str | None:
        """Why it may undo somebody's work, if it may."""
        if self.returned.exported:
            is_changed = self.returned.exported != mark_of(self.entry.translation)
            return "This translation was changed here after the file was exported." if is_changed else None
        if self.entry.state == "current":
            return "This translation is current, and the file does not say whether it was exported before or after."
        return None


@dataclass
class TranslationPlan:
    locale: str
    edits: list[TranslationEdit] = field(default_factory=list)
    phrases: list[Phrase] = field(default_factory=list)
    """Those that the edits change, as they would be."""
    blocks: list[Block] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    unchanged: int = 0

    def edits_of(self, kind: str) -> dict[str, dict[str, TranslationEdit]]:
        """The edits to a `template`, `block` or `phrase`: by key, then by unit or form."""
        found: defaultdict[str, dict[str, TranslationEdit]] = defaultdict(dict)
        for edit in self.edits:
            its_kind, key, part = edit.entry.id.split(":")
            if its_kind == kind:
                found[key][part] = edit
        return found


def locale_of(file: ReturnedFile) -> str:
    try:
        return normal_locale(checked_locale(file.locale))
    except ValueError as error:
        raise Invalid(f"{file.name}, in its header: {error}") from None


def plan_import(conn: Connection, file: ReturnedFile, chosen: Set[str] | None = None) -> TranslationPlan:
    """With `chosen`, the plan has only the edits with these marks."""
    plan = TranslationPlan(locale_of(file))
    entries = {entry.id: entry for entry in entries_for(conn, plan.locale)}
    if limit := _excess(entries, file):
        plan.errors.append(f"{file.name} changes more than the limit of {limit}. Split it, and import each part")
        return plan
    places: dict[str, str] = {}
    for returned in filter(lambda each: each.translation.strip(), file.entries):
        try:
            if returned.id in places:
                raise Invalid(f"{returned.id} is also in {places[returned.id]}")
            places[returned.id] = returned.place
            if not (edit := _edit(entries.get(returned.id), returned)):
                plan.unchanged += 1
            elif chosen is None or edit.mark in chosen:
                plan.edits.append(edit)
        except Invalid as error:
            plan.errors.append(f"{file.name}, {returned.place}: {error.message}")
    _add_phrases(conn, plan, file.name)
    _add_blocks(conn, plan, file.name)
    return plan


def same_text(one: str, other: str) -> bool:
    """Compares texts, ignoring line endings and surrounding white space, which spreadsheets change."""
    return mark_of(one) == mark_of(other)


def _excess(entries: dict[str, TranslationEntry], file: ReturnedFile) -> str | None:
    changed = [
        each
        for each in file.entries
        if each.id in entries
        and each.translation.strip()
        and mark_of(each.translation) not in (each.exported, mark_of(entries[each.id].translation))
    ]
    former_sources = [each.source for each in changed if not same_text(each.source, entries[each.id].source)]
    return excess([each.translation for each in changed], former_sources)


def _edit(entry: TranslationEntry | None, returned: Returned) -> TranslationEdit | None:
    if returned.exported == mark_of(returned.translation):
        # The translator left it alone, whatever has become of the text here.
        return None
    if entry is None:
        raise Invalid(
            f"nothing to translate is called “{returned.id[:150]}”. If it was removed, delete it from the file"
        )
    if same_text(entry.translation, returned.translation):
        return None
    if len(returned.translation.encode()) > FIELD_LIMIT or "\0" in returned.translation + returned.source:
        raise Invalid("the text is over the limit of 1 MB, or holds a NUL character")
    is_behind = not same_text(entry.source, returned.source)
    found = compare(entry.source, returned.translation)
    if found.problem:
        raise Invalid(found.problem.text)
    invented = set(found.invented)
    if is_behind and not (older := compare(returned.source, returned.translation)).problem:
        invented &= set(older.invented)
    if invented:
        raise Invalid(f"the source has no {', '.join(sorted(invented))}. Check the spelling")
    warnings = [f"It leaves out {', '.join(found.lost)}, which the source uses."] if found.lost else []
    if is_behind:
        warnings.append("The source has changed since this file was exported.")
    return TranslationEdit(entry, returned, warnings)


def _add_blocks(conn: Connection, plan: TranslationPlan, file_name: str) -> None:
    saved = load_blocks(conn)
    for key, units in plan.edits_of("block").items():
        returned = units["body"].returned
        try:
            plan.blocks.append(saved[key].with_text(plan.locale, returned.translation))
        except ValidationError as error:
            plan.errors.append(f"{file_name}, {returned.place}: {Invalid.of(error).message}")


def _add_phrases(conn: Connection, plan: TranslationPlan, file_name: str) -> None:
    saved = {phrase.key: phrase.model_dump() for phrase in list_phrases(conn)}
    for key, forms in plan.edits_of("phrase").items():
        texts = saved[key]["texts"].setdefault(plan.locale, {})
        texts |= {form: edit.returned.translation for form, edit in forms.items()}
        try:
            plan.phrases.append(Phrase.model_validate(saved[key]))
        except ValidationError as error:
            problem = error.errors()[0]["msg"].removeprefix("Value error, ")
            plan.errors.append(f"{file_name}, {next(iter(forms.values())).returned.place}: {problem}")
