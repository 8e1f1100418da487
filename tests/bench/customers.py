"""A shop's list of customers, as a Czech Excel saves it."""

import unicodedata
from random import Random

_FIRST_NAMES = "Jiří Jan Petr Josef Pavel Martin Tomáš Lukáš Jana Marie Eva Hana Anna Lenka Kateřina Věra Lucie".split()  # noqa: SIM905
_STEMS = "Nov Svobod Dvoř Čern Proch Kuč Vesel Hor Něm Pokor Mar Posp Háj Jel Král Růž Ben Fial Sedl Dolež".split()  # noqa: SIM905
_ENDINGS = ("ák", "ek", "ík", "ý", "ička", "áček", "ovský", "al", "ec", "án")
_CITIES = ("Praha", "Brno", "Ostrava", "Plzeň", "Liberec", "Olomouc", "České Budějovice", "Žďár nad Sázavou")
_MAILBOXES = ("seznam.cz",) * 4 + ("gmail.com",) * 3 + ("email.cz", "centrum.cz", "outlook.com")


def write_customers(path, size):
    """Returns how many of the rows are sound. One in 200 has a mistyped address.

    A fifth of the addresses are at firms, about four to a domain. Six people in ten have a phone.
    """
    chance, sound = Random(1), 0
    with open(path, "w", encoding="cp1250") as text:
        text.write("ID;E-mail;Jméno;Příjmení;Telefon;Jazyk;Město;Zákazníkem od\n")
        for number in range(1, size + 1):
            first, last = chance.choice(_FIRST_NAMES), chance.choice(_STEMS) + chance.choice(_ENDINGS)
            local = unicodedata.normalize("NFKD", f"{first}.{last}{number}").encode("ascii", "ignore").decode().lower()
            domain = f"firma{chance.randrange(size // 20)}.cz" if chance.random() < 0.2 else chance.choice(_MAILBOXES)
            is_sound = chance.random() >= 0.005
            sound += is_sound
            email = f"{local}@{domain if is_sound else domain.replace('.', ',')}"
            phone = f"+420 {chance.randrange(601, 609)} {chance.randrange(1000):03} {chance.randrange(1000):03}"
            since = f"{chance.randint(1, 28)}.{chance.randint(1, 12)}.{chance.randint(2012, 2025)}"
            others = (phone if chance.random() < 0.6 else "", chance.choice(("cs", "cs", "cs", "sk", "en")))
            text.write(";".join((str(number), email, first, last, *others, chance.choice(_CITIES), since)) + "\n")
    return sound
