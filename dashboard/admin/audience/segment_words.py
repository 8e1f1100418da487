"""Says how many people fit, without claiming more than was counted."""

from pipeline.base.words import count_of
from pipeline.recipients.segments import Count


def size_words(count: Count, one: str, many: str | None = None) -> str:
    if count.is_exact:
        return count_of(count.fitting, one, many)
    return f"about {count_of(count.fitting, one, many)}" if count.fitting else "few or none"
