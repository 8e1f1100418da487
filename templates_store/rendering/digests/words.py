"""The few words that a built-in digest adds to its messages."""

from collections.abc import Mapping
from typing import NamedTuple

from templates_store.documents.locales import language_of
from templates_store.documents.phrases import Forms, Phrase
from templates_store.documents.recipient_words import DIGEST
from templates_store.documents.wording import LONGEST_IN_DIGEST, Wording, present_words

# These languages have no catalogue, but the footer speaks them, and English reads badly in mail set from the right.
# Each text suits any number.
_RIGHT_TO_LEFT = {
    "digest_heading": {"ar": "إشعارات جديدة: #", "he": "התראות חדשות: #"},
    "digest_more": {"ar": "والمزيد: #", "he": "ועוד #"},
}


def _lacking(name: str, word: Phrase) -> dict[str, Forms]:
    return {each: {"other": text} for each, text in _RIGHT_TO_LEFT.get(name, {}).items() if each not in word.texts}


class DigestWords(NamedTuple):
    say: Wording
    locale: str
    is_wordless: bool
    """Whether there are no words in the reader's language or in that of the messages. Signs then stand in for them."""

    @classmethod
    def for_reader(
        cls, wanted: str | None, content_locale: str, words: Mapping[str, Phrase] | None = None
    ) -> "DigestWords":
        """In the reader's language, or else in that of the messages."""
        phrases = {
            name: word.model_copy(update={"texts": word.texts | _lacking(name, word)})
            for name, word in (words or present_words({}, DIGEST)).items()
        }
        say = Wording.for_reader(phrases, wanted, content_locale)
        is_wordless = language_of(say.language) not in map(language_of, (wanted or content_locale, content_locale))
        return cls(say, content_locale if is_wordless else say.language, is_wordless)

    def heading(self, count: int, first: str = "") -> str:
        """`first` is the first message's own heading, which serves where there are no words."""
        if not (self.is_wordless and first.strip()):
            return self.say("digest_heading", count)
        return shortened(" ".join(first.split()), LONGEST_IN_DIGEST) + (f" (+{count - 1})" if count > 1 else "")

    def more(self, count: int) -> str:
        return f"+{count}" if self.is_wordless else self.say("digest_more", count)


def shortened(text: str, most: int) -> str:
    """At most this many characters. It is cut between words, so that no link is left in half."""
    if len(text) <= most:
        return text
    head = text[: max(most - 2, 0)]
    if not head[-1:].isspace():
        whole_words, last = [*["", ""], *head.rsplit(None, 1)][-2:]
        # Some scripts have no spaces between words.
        head = whole_words if whole_words or "://" in last else head[:-1]
    return f"{head.rstrip()}..."[:most]
