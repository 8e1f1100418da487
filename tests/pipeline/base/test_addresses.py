from email_validator import validate_email
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.base.addresses import Address, parse_email

LOCAL_PIECES = ["eva", "Eva", "INFO", "Postmaster", "7", ".", "+", "-", "_", "'", '"', "ž", "\u212a", "x" * 31, "@"]
DOMAIN_PIECES = ["example", "Example", "xn--hkyrky-ptac70bc", "xn--", "-", "_", "1", "ž", "test", "local", "y" * 60, ""]
LOCALS = st.lists(st.sampled_from(LOCAL_PIECES), max_size=3).map("".join)
DOMAINS = st.lists(st.sampled_from(DOMAIN_PIECES), max_size=5).map(".".join)


def by_the_library(written):
    try:
        checked = validate_email(written, check_deliverability=False, test_environment=True)
    except ValueError as error:
        return Address(written, None, f"not an e-mail address. {error}")
    return Address(checked.normalized, f"{checked.local_part.lower()}@{checked.ascii_domain}")


@settings(max_examples=150)
@given(LOCALS, DOMAINS)
def test_a_remembered_domain_gives_the_librarys_answer(local, domain):
    for written in (f"{local}@{domain}", f"{local}@{domain}.CZ", f"{local}@example.com", f"Eva.N@{domain}.cz"):
        assert parse_email(written) == by_the_library(written)


def test_so_it_does_around_the_limit_of_length():
    # The second grows when it is decoded.
    for label in ("y" * 60, f"xn--{('語' * 50).encode('punycode').decode()}"):
        for labels in (1, 2, 3):
            for length in (1, 64, 65, 68, 69, 100, 101):
                written = f"{'x' * length}@{f'{label}.' * labels}cz"
                assert parse_email(written) == by_the_library(written)
