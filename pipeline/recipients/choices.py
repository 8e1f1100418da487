"""What a person has chosen to get, and not to get."""

from templates_store.base.orm import Json


def refuses(preferences: Json, category: str, channel: str) -> bool:
    """Any refusal wins: allowing one category does not undo a refusal of `*`."""
    choices = preferences.get("choices")
    if not choices:
        return False
    return any(choices.get(each, {}).get(way) is False for each in (category, "*") for way in (channel, "*"))


def has_opted_in(preferences: Json, category: str, channel: str) -> bool:
    """Only a yes that names the category counts. One to every category does not."""
    choices = preferences.get("choices", {}).get(category, {})
    return True in (choices.get(channel), choices.get("*"))


def yeses(preferences: Json) -> set[tuple[str, str]]:
    """Each category and channel that has a yes of its own."""
    choices = preferences.get("choices", {})
    return {(name, channel) for name in choices.keys() - {"*"} for channel, on in choices[name].items() if on}
