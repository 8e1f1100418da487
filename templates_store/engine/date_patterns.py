"""Reads date patterns as their authors mean them.

Patterns are CLDR's, but most people learned theirs from spreadsheets, JavaScript or strftime. CLDR accepts those
letters too, and prints something else: `YYYY` is the year of the week, which is wrong only around New Year, `DD` is the
day of the year, and the word "at" is "PMt".
"""

import re
from functools import lru_cache

NAMED_FORMATS = ("short", "medium", "long", "full", "usual")
_TEXT_OR_WORD = re.compile(r"'[^']*'|\[([^\[\]]*)\]|(?i:am/pm)|[A-Za-zÀ-ž]+")
_QUOTED_OR_FIELD = re.compile(r"'[^']*'|([A-Za-z])\1*")
# Letters that are fields also where they touch other letters, as in `yyyyMMddTHHmmZ`. Any other must be doubled.
_JOINED_FIELDS = re.compile(r"(?>([A-Za-z])\1+|[yYMdDHhmsSTaAZzXx])+|[A-Za-z]")
_WORDS = {"Do": "d", "tt": "a", "am/pm": "a", "AM/PM": "a"}
_ALWAYS = {"D": "d", "DD": "dd", "ddd": "EEE", "dddd": "EEEE", "A": "a", "mmm": "MMM", "mmmm": "MMMM"}
_HOURS = ("H", "h", "K", "k")
_DIRECTIVE = re.compile(r"%(-?)([A-Za-z%])")
_STRFTIME = {
    "Y": "yyyy", "y": "yy", "m": "MM", "b": "MMM", "B": "MMMM", "d": "dd",
    "e": "d", "j": "DDD", "a": "EEE", "A": "EEEE", "F": "yyyy-MM-dd",
    "H": "HH", "k": "H", "I": "hh", "l": "h", "M": "mm", "S": "ss", "p": "a", "P": "a",
    "Z": "z", "z": "Z", "R": "HH:mm", "T": "HH:mm:ss", "%": "%",
}  # fmt: skip


@lru_cache(1024)
def as_meant(pattern: str) -> str:
    """The CLDR pattern. Raises ValueError or KeyError for a text that is no pattern in any of these notations."""
    if pattern.lower() in NAMED_FORMATS:
        return pattern.lower()
    if _DIRECTIVE.search(pattern):
        return _from_strftime(pattern)
    pattern = _TEXT_OR_WORD.sub(_with_words_quoted, pattern)
    fields = [found for found in _QUOTED_OR_FIELD.finditer(pattern) if found[1]]
    if pattern and not fields:
        raise ValueError(pattern)
    letters, meant = ["", *(found[1] for found in fields), ""], {}
    used = set(letters)
    for n, found in enumerate(fields):
        is_joined = n > 0 and " " not in pattern[fields[n - 1].end() : found.start()]
        meant[found.start()] = _field(found[0], letters[n], letters[n + 2], is_joined, used)
    return _QUOTED_OR_FIELD.sub(lambda found: meant.get(found.start(), found[0]), pattern)


def _from_strftime(pattern: str) -> str:
    def field(found: re.Match[str]) -> str:
        if found[2]:
            return _STRFTIME[found[2]][: 1 if found[1] else None]
        return _quoted(found[0])

    return re.sub(rf"{_DIRECTIVE.pattern}|[^%]+", field, pattern)


def _quoted(text: str) -> str:
    return "'{}'".format(text.replace("'", "''")) if text.strip("'") else text * 2


def _with_words_quoted(found: re.Match[str]) -> str:
    if found[1] is not None:
        return _quoted(found[1])
    word = found[0]
    if word.lower() in ("am", "pm"):
        # After a time it is the half of the day. Elsewhere it is a word, as in German.
        before = found.string[max(found.start() - 4, 0) : found.start()]
        return "a" if re.search(r"(?:mm|ss|h) ?$", before) else _quoted(word)
    return _WORDS.get(word) or (word if word[0] == "'" or _JOINED_FIELDS.fullmatch(word) else _quoted(word))


def _field(field: str, before: str, after: str, is_joined: bool, letters: set[str]) -> str:
    """`before` and `after` are the neighbouring fields' letters. `is_joined` says that no space follows `before`."""
    follows_hour = before in _HOURS
    if field[0] == "Y" and "w" not in letters:
        return field.lower()
    if field in ("m", "mm") and not follows_hour and after not in ("s", "S"):
        return field.upper() if {before, after} & {*"dDyY"} else field
    if field in ("MM", "i") and follows_hour and (is_joined or after not in ("m", "d", "D")):
        return "mm"
    if field == "SS" and before in ("m", "M"):
        return "ss"
    if field == "hh" and not letters & {*"aAbB"}:
        return "HH"
    if field == "v" and after in _HOURS:
        # Before a time it is the Czech and Slovak for "at", and no time zone.
        return "'v'"
    return _ALWAYS.get(field, field)
