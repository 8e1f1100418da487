"""A refused call names its first few faults, and does not pay for describing the rest."""

import pytest
from pydantic import ValidationError

from pipeline.intake.events import EventRequest

UNKNOWN = {f"field{number}": 1 for number in range(25)}


def places(**fields):
    with pytest.raises(ValidationError) as refusal:
        EventRequest.model_validate({"template": "welcome", **fields})
    return [each["loc"] for each in refusal.value.errors()]


def test_faults_in_many_people_or_many_fields_are_not_all_described():
    fine = [{"id": number} for number in range(250)]
    found = places(to=fine + [{"id": "x", **UNKNOWN}] * 9750)
    assert found[0] == ("to", 250, "field0") and len(found) == 50 * 20
    assert len(places(to=fine, **{f"field{number}": 1 for number in range(100_000)})) == 20
    assert places(to=[{"id": "x", **UNKNOWN}] * 10_001) == [("to",)]
    assert [each.id for each in EventRequest(template="welcome", to=fine).to] == list(map(str, range(250)))
