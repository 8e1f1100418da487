import pytest
from sqlalchemy import literal, select

from pipeline.base.search_text import read_search
from templates_store.base.errors import Invalid

EVA, PHONE = "eva@example.com", "+420601123456"


def test_addresses_are_found_in_whatever_surrounds_them():
    mails = ['"eva@example.com"', "Email: Eva@Example.com.", "Eva Nová eva@example.com", "„eva@example.com“"]
    mails += ["'eva@example.com'", "Nová, Eva <eva@example.com>;", "mailto:eva%40example.com?subject=Hi"]
    mails += ["[eva@example.com](mailto:eva@example.com)", "eva @example.com", "\u200eeva@example.com\n"]
    phones = ["(+420) 601 123 456", "tel:+420601123456", "tel:%2B420-601-123-456", "Tel.: 00420 601\u202f123\u202f456"]
    phones += ["Eva Nová, +420 (601) 123‑456.", "\u202a+420 601 123 456\u202c"]
    for pasted, key in [*((each, EVA) for each in mails), *((each, PHONE) for each in phones)]:
        assert read_search(pasted).addresses == (key,), pasted
    assert read_search("From: eva@example.com\nPhone: +420 601 123 456").addresses == (EVA, PHONE)
    assert read_search("o'brien+1234567@example.com").addresses == ("o'brien+1234567@example.com",)
    assert read_search("+44 (0)20 7946 0958").addresses == ("+442079460958",)


def test_only_a_number_that_stands_alone_is_tried_in_every_country():
    for pasted in ("601 123 456", "Mobil: 601123456", "tel:601-123-456", "420601123456", "(0601) 123 456"):
        assert PHONE in read_search(pasted).address_keys, pasted
    for pasted in ("Obj-601123456", "order 601123456 of May", "12345", "eva@", ""):
        assert read_search(pasted).address_keys == [], pasted
    assert read_search(' "Order no: A-7" ').readings == ['"Order no: A-7"', "Order no: A-7", "A-7"]
    with pytest.raises(Invalid, match="at most 1,000"):
        read_search("x" * 1001)


@pytest.mark.both_databases
def test_python_and_the_database_match_alike(site):
    found = [("čtvrt", "Čtvrtletní"), ("CTVRTLETNI", "Čtvrtletní"), ("čtvrt", "C\u030ctvrt"), ("Nová", "eva nova")]
    found += [("київ", "КИЇВ"), ("strasse", "Straße"), ("straße", "STRASSE"), ("a  b", "A\nB"), ("한국", "대한국")]
    found += [('"50% [a-z]\\^"', "Sleva 50% [A-Z]\\^"), ("Email: eva@example.com", "To EVA@example.com"), ("", "x")]
    found += [("ž" * 300, "Z" * 300), ("***", "a *** b")]
    found += [("50 m²", "Byt 50 M²"), ("50 m2", "Byt 50 m²"), ("Shop™…", "The Shop™…"), ("½ kg", "½ kg")]
    missed = [("%", "abc"), ("_", "abc"), (".", "abc"), ("[a-z]", "abc"), ("a|b", "a"), ("\u0301", "a"), ("eva", "")]
    with site.db.read() as conn:
        for pasted, text in found + missed:
            search = read_search(pasted)
            in_sql = bool(conn.scalar(select(search.within(literal(text)))))
            assert in_sql == search.is_in(text) == ((pasted, text) in found), (pasted, text)


def test_a_number_is_read_without_the_words_before_it_but_a_phone_is_not_cut_up():
    for pasted in ("#A-301", "order A-301", "Objednávka č. A-301.", "Order: #A-301"):
        assert read_search(pasted).readings[-1] == "A-301"
    assert read_search("phone 601 123 456").readings == ["phone 601 123 456"]
