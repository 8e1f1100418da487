"""Presents what the checks found: each problem once, with its place and the next step."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

from flask import url_for

from dashboard.admin.content.reviewing.words import field_label
from dashboard.web import wording
from dashboard.web.formats import language
from pipeline.authoring.timelines.notes import FIELD as TIMELINE_FIELD
from templates_store.base.errors import Problem
from templates_store.checks.fixes import fix_of
from templates_store.checks.languages import TranslationGap
from templates_store.checks.near_misses import NearMiss
from templates_store.checks.warnings import BlockGap, PhraseGap


@dataclass(frozen=True)
class Finding:
    """One problem, with the languages in which it occurs."""

    problem: Problem
    locales: list[str]

    @property
    def pieces(self) -> list[str]:
        """Splits the text into words and code, alternately."""
        return (self.problem.text[:1].upper() + self.problem.text[1:]).split("`")

    @property
    def place(self) -> str:
        problem, names = self.problem, [language(locale) for locale in self.locales if locale]
        languages = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
        line = f"line {problem.line}" if problem.line else ""
        place = (languages, wording.CHANNELS.get(problem.channel), field_label(problem.field), line)
        return " · ".join(filter(None, place))

    @property
    def fix(self) -> str | None:
        """What the review's form sends to have this mended."""
        return fix_of(self.problem)

    @property
    def fix_label(self) -> str:
        if isinstance(self.problem, NearMiss):
            return f"Change to {self.problem.replacement}"
        return "Remove it" if isinstance(self.problem, TranslationGap) else "Fix it"

    def links(self, key: str, is_draft: bool) -> dict[str, str]:
        """Where it can be mended, by the link's words. Only a draft's own text can be edited."""
        problem, locale = self.problem, self.locales[0] or None
        if problem.field.startswith("layout "):
            return {"Open the layout": url_for("layouts.edit", key=problem.field.removeprefix("layout "))}
        if problem.field.startswith("block "):
            return {"Open the block": url_for("blocks.edit", key=problem.field.removeprefix("block "), reader=locale)}
        if isinstance(problem, BlockGap):
            return {
                f"Translate the block into {language(each)}": url_for("blocks.edit", key=problem.key, locale=each)
                for each in self.locales
            }
        if isinstance(problem, PhraseGap):
            return {"Translate the phrase": url_for("phrases.edit", key=problem.key)}
        if not is_draft:
            return {}
        if isinstance(problem, TranslationGap):
            return {
                f"Translate into {language(each)}": url_for("translations.translate", key=key, locale=each)
                for each in self.locales
            }
        if problem.field == TIMELINE_FIELD:
            return {"Open the follow-ups": url_for("templates.edit", key=key, panel="timeline")}
        digest = 1 if problem.field.startswith("digest ") else None
        place = url_for("templates.edit", key=key, locale=locale, channel=problem.channel or None, digest=digest)
        links = {"Open in the editor": place}
        if "missing in the sample" in problem.text:
            links["Open the sample"] = url_for("templates.edit", key=key, panel="sample")
        return links


def findings(problems: Iterable[Problem]) -> list[Finding]:
    locales: defaultdict[Problem, list[str]] = defaultdict(list)
    for problem in problems:
        locales[replace(problem, locale="")].append(problem.locale)
    return [Finding(problem, list(dict.fromkeys(each))) for problem, each in locales.items()]
