"""Two segments over attributes as a shop's export would have typed them."""

from pipeline.recipients.topics import create_topic
from pipeline.runtime.service import Service
from templates_store.base.orm import Json
from templates_store.conditions.schema import ATTRIBUTES

EDITOR = "editor@example.com"


def _has(name: str, op: str, value: object) -> Json:
    return {"field": ATTRIBUTES + name, "op": op, "value": value}


SEGMENTS = {
    "paying-in-germany": (
        "Paying customers in Germany",
        [_has("country", "is", "DE"), _has("plan", "in", ["team", "business"])],
    ),
    "loyal": (
        "Loyal customers",
        [
            _has("customer_since", "before", "2025-01-01"),
            {"any": [_has("total_spent", "more_than", 5000), _has("plan", "is", "business")]},
        ],
    ),
}


def seed(service: Service) -> None:
    with service.db.write() as conn:
        for key, (name, condition) in SEGMENTS.items():
            create_topic(conn, key, name, EDITOR, condition)
