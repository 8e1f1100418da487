import json
from datetime import UTC, date, datetime
from pathlib import Path

import pytest

from templates_store.base.errors import Invalid
from templates_store.conditions.matching import Matcher, holds
from templates_store.conditions.schema import OPS, parse_condition
from templates_store.conditions.sentences import describe
from templates_store.conditions.values import read_date, read_number

NOW = datetime(2026, 3, 30, 12, tzinfo=UTC)
X = "recipient.attributes.x"


def part(op="is", value=1, field=X):
    return {"field": field, "op": op, "value": value}


def fits(stored, op, value=None):
    return holds(parse_condition([part(op, value)], "if"), {"attributes": {"x": stored}}, None, NOW)


def test_numbers_are_read_as_people_type_them():
    same = ["1 290,50", "1\xa0290,5", "1,290.50", "1.290,50", "1'290.5", "1290.5", "1 290,50 Kč", "€1,290.50"]
    assert {read_number(each) for each in same} == {1290.5}
    others = {"1.290.000": 1290000, "0,125": 0.125, "1234,567": 1234.567, "\u22125": -5, "990,-": 990, "1 290": 1290}
    assert {each: read_number(each) for each in others} == others
    unread = ["1,290", "12.500", "1,2,3", "12 34", "1,290,5", "28.3.2026", "nan", "1e9", "many", True, float("inf")]
    assert [each for each in unread if read_number(each) is not None] == []


def test_dates_are_read_only_when_they_have_one_meaning():
    same = ["28.3.2026", "28. 03. 2026", "2026-03-28", "28/3/2026", "3/28/2026", "2026/3/28", "March 28, 2026"]
    assert {read_date(each) for each in same} == {date(2026, 3, 28)}
    assert (read_date("1.2.2026"), read_date("02/02/2026")) == (date(2026, 2, 1), date(2026, 2, 2))
    moments = ["28.3.2026 14:05", "3/28/2026 2:05 PM", "2026-03-28T15:05+01:00", "2026-03-28 14:05", 1774706700]
    assert {read_date(each) for each in moments} == {datetime(2026, 3, 28, 14, 5, tzinfo=UTC)}
    unread = ["01/02/2026", "01-02-2026", "1.2.26", "31.2.2026", "2026-13-01", "28.3.2026 25:00", "20260328", 5, "soon"]
    assert [each for each in unread if read_date(each)] == []


def test_each_op():
    holding = [
        *[(" de ", "is", "DE"), ("Z\u030cluta\u0301", "is", "ŽLUTÁ"), ("12", "is", 12), (12, "is", "12,0")],
        *[("Ano", "is", True), ("NE", "is", False), (True, "is", "ano"), ("Ne", "is", "no"), (0, "is", False)],
        *[("28.3.2026 9:00", "is", "2026-03-28"), ("pro", "is_not", "free"), ("CZ", "in", ["de", "cz"])],
        *[("Gold plus", "contains", "GOLD"), (["a", "Vip"], "contains", "vip"), ("12", "more_than", 9)],
        *[("1 290,50", "less_than", "1300"), ("27.3.2026 23:59", "before", "2026-03-28")],
        *[("29.3.2026", "after", "28.3.2026"), ("23.3.2026", "within_last", "7d"), (False, "exists"), (" ", "missing")],
    ]
    failing = [
        *[("NE", "is", "NO"), ("1234", "is", "01234"), ("1.125", "is", 1.125), ("9007199254740993", "is", 2**53)],
        *[("DE", "is_not", "de"), (["vip plus"], "contains", "vip"), ("9", "more_than", 9), (True, "more_than", 0)],
        *[("28.3.2026 9:00", "after", "2026-03-28"), ("01/02/2026", "before", "2030-01-01"), (0, "missing")],
        *[("2026-03-23T11:59Z", "within_last", "7d"), ("31.3.2026", "within_last", "7d"), ([], "exists")],
    ]
    assert [each for each in holding if not fits(*each)] == []
    assert [each for each in failing if fits(*each)] == []


def test_a_missing_value_fails_all_but_two_ops_and_an_odd_one_never_raises():
    values = {"in": [1, "2026-01-01", True], "before": "2026-01-01T00:00Z", "after": "2026-01-01", "within_last": "1d"}
    values = dict.fromkeys(OPS, 1) | values | {"exists": None, "missing": None}
    assert [op for op in OPS if fits(None, op, values[op])] == ["is_not", "missing"]
    odd = [{"a": 1}, [[{}], None], 10**400, float("nan"), "9" * 5000, "\x00", "0001-01-01T00:00+23:59", "²", "\ud800"]
    assert {fits(each, op, values[op]) for each in odd for op in OPS} == {True, False}
    assert not holds([part(field="data.a.b")], {}, {"a": "text"}, NOW)


def test_groups():
    condition = [part(field="data.a"), {"any": [part(field="data.b"), [part(field="data.c"), part(field="data.d")]]}]
    fitting = [names for names in ("a", "ab", "ac", "acd", "bcd") if holds(condition, {}, dict.fromkeys(names, 1), NOW)]
    assert fitting == ["ab", "acd"]
    assert holds([], {}, None, NOW)


def test_what_cannot_be_read_is_reported():
    matcher = Matcher(
        [part("after", "2026-01-01", "data.a"), part("is", True, "data.b"), part("is", "42", "data.c")], NOW
    )
    assert list(matcher.unreadable({"data": {"a": "01/02/2026", "b": "maybe", "c": "XL"}})) == [
        ("data.a", "date"),
        ("data.b", "yes_no"),
    ]
    assert list(matcher.unreadable({"data": {"a": "", "b": "Ano"}})) == []


def test_refusals_name_the_cause():
    refusals = [
        ([part(field="recipient.emial")], "no field `recipient.emial`: did you mean `recipient.email`?"),
        ([part(field="recipient.plan")], "did you mean `recipient.attributes.plan`?"),
        ([part(field="recipient.atributes.plan")], "did you mean `recipient.attributes.plan`?"),
        ([part(field="email")], "did you mean `recipient.email`?"),
        ([part(field="dta.total")], "did you mean `data.total`?"),
        ([part(field="data.")], "name one"),
        ([part("more_then")], "no op `more_then`: did you mean `more_than`?"),
        ([part("equals")], "did you mean `is`?"),
        ([part([])], "needs an op"),
        ([{"feild": X}], "did you mean `field`?"),
        ([part("before", "01/02/2026")], "'01/02/2026' is not clearly a date"),
        ([part("more_than", "1,290")], "not clearly a number"),
        ([part("within_last", 7)], "not a duration"),
        ([part("is", ["a"])], "use the op `in`"),
        ([part("is", None)], "use the op `missing`"),
        ([part("in", "a")], "give a list"),
        ([part("exists", False)], "takes no value"),
        ([{"any": []}], "at least one part"),
        ([{"any": [part()] * 25}, {"any": [part()] * 26}], "at most 50 parts"),
        ([{"any": [[{"any": [part()]}]]}], "at most 3 levels"),
        (part(), "write a list"),
    ]
    for written, expected in refusals:
        with pytest.raises(Invalid) as refused:
            parse_condition(written, "where")
        assert expected in refused.value.message
    with pytest.raises(Invalid, match="a segment has no event"):
        parse_condition([part(field="data.plan")], "where", with_data=False)
    assert parse_condition([{"any": [{"any": [part()] * 50}]}], "where")


def test_sentences():
    for condition, sentence in json.loads(Path(__file__).with_name("sentences.json").read_text()):
        assert describe(parse_condition(condition, "if")) == sentence


def test_a_language_covers_its_regions_and_a_region_only_itself():
    def chosen(op, value):
        condition = parse_condition([part(op, value, "recipient.locale")], "if")
        locales = ("de", "de-AT", "de_ch", "del", "he-IL", None)
        return [each for each in locales if holds(condition, {"locale": each}, None, NOW)]

    assert chosen("is", "de") == ["de", "de-AT", "de_ch"]
    assert chosen("is_not", "DE") == ["del", "he-IL", None]
    assert chosen("in", ["de-CH", "he"]) == ["de_ch", "he-IL"]
