"""Says how many people fit, without claiming more than was counted."""

from pipeline.base.words import count_of
from pipeline.recipients.segments import Count


def size_words(count: Count, noun: str | None = None) -> str:
    size = count_of(count.fitting, noun) if noun else f"{count.fitting:,}"
    if count.is_exact:
        return size
    return f"about {size}" if count.fitting else "few or none"
