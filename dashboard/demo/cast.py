"""The demo's made-up people, and the events that happen to them."""

from random import Random

from pipeline.base.addresses import search_key
from pipeline.recipients.profiles import Person
from templates_store.base.orm import Json

_CZECH = ["Eva Nováková", "Jiří Dvořák", "Šárka Černá", "Tomáš Růžička", "Zdeněk Kučera"]
_CZECH += ["Lucie Veselá", "Petr Horák", "Jana Marková", "Ondřej Pospíšil", "Tereza Králová"]
_ENGLISH = ["Amara Okafor", "Liam Walsh", "Priya Nair", "Noah Becker", "Sofia Rossi"]
_ENGLISH += ["Ethan Brooks", "Mei Tanaka", "Omar Haddad", "Grace Lindqvist", "Mateo Silva"]
DOMAINS = ("example.com", "example.com", "example.org", "example.net")
# How often each template is used.
MIX = {"comment-reply": 10, "payment-received": 5, "welcome": 3, "password-reset": 2}


def _person(number: int) -> Person:
    is_czech = number % 2 == 0
    name = (_CZECH if is_czech else _ENGLISH)[number // 2 % 10]
    local = search_key(name).replace(" ", ".") + (str(number // 20) if number >= 20 else "")
    return Person(
        id=str(1000 + number),
        name=name,
        email=f"{local}@{DOMAINS[number // 3 % len(DOMAINS)]}",
        locale="cs" if is_czech else ("en", "en-GB", "de")[number % 3],
        timezone="Europe/Prague" if is_czech else "Europe/London",
        attributes={"plan": ("free", "team", "business")[number % 3], **_from_the_shop(number, is_czech)},
    )


def _from_the_shop(number: int, is_czech: bool) -> Json:
    """Text as people type it. A few of the dates could be read in two ways."""
    day, month, year, spent = 1 + number % 28, 1 + number % 11, 2022 + number % 5, number * 7919 % 9000 + 0.5
    return {
        "country": "CZ" if is_czech else ("DE", "GB", "DE", "AT", "IE")[number % 5],
        "customer_since": f"{day:02}/{month:02}/{year}" if number % 25 == 1 else f"{day}.{month}.{year}",
        "total_spent": f"{spent:,.2f}".replace(",", " ").replace(".", ","),
        "loyalty_card": "Ano" if number % 7 < 2 else "Ne",
    }


PEOPLE = [_person(number) for number in range(600)]
VISITOR = PEOPLE[1]
"""The user of the sample app. Chance never picks them, since a bounce or a cap would stop the e-mail it promises."""
_BY_CHANCE = [person for person in PEOPLE if person is not VISITOR]


def happening(chance: Random) -> tuple[str, Json, Person]:
    (template,) = chance.choices(list(MIX), list(MIX.values()))
    number = chance.randrange(1000, 10000)
    data: dict[str, Json] = {
        "welcome": {"url": "https://example.com/start"},
        "password-reset": {"url": f"https://example.com/reset/{chance.getrandbits(64):x}"},
        "payment-received": {
            "order": f"A-{number}",
            "amount": chance.randrange(2, 60) * 50 - 10,
            "currency": "CZK",
            "url": f"https://example.com/orders/{number}",
        },
        "comment-reply": {
            "author": chance.choice(_CZECH + _ENGLISH).split()[0],
            "post_id": number % 40,
            "excerpt": chance.choice(("Good point, thank you!", "I had the same trouble.", "Could you say more?")),
            "url": f"https://example.com/p/{number % 40}",
        },
    }
    return template, data[template], chance.choice(_BY_CHANCE)
