import pytest

from templates_store.base.spelling import is_slip
from templates_store.checks.carried import FieldTree
from templates_store.checks.corrections import corrected
from templates_store.checks.near_misses import near_misses
from templates_store.documents.document import parse_document

EVENT = {"coupon": "A", "url": "u", "vip": False, "order": {"total": 1}, "items": [{"price": 1}], "gifts": []}
PATHS = ["coupon", "url", "vip", "order", "order.total", "items", "items[].price", "gifts"]


def draft(body, **sample):
    return parse_document({"sample": sample, "content": {"en": {"email": {"subject": "Hi", "body": body}}}})


@pytest.mark.parametrize("carried", [FieldTree.of([EVENT]), FieldTree.of_paths(PATHS)], ids=["events", "paths"])
@pytest.mark.parametrize(
    "typed, meant",
    [
        ("{% if data.vip %}{{ data.cupon }}{% endif %}", "{% if data.vip %}{{ data.coupon }}{% endif %}"),
        ('<a href="{{ data.ulr }}">data.ulr</a>', '<a href="{{ data.url }}">data.ulr</a>'),
        ('{{ recipient.nmae | default("there") }}', '{{ recipient.name | default("there") }}'),
        ("Hi {name}, {{ '{name}' }} { coupon }", "Hi {{ recipient.name }}, {{ '{name}' }} {{ data.coupon }}"),
        ("{order.total} {data.url}", "{{ data.order.total }} {{ data.url }}"),
        ("{{ data['oder'].total }} {{ 'data.oder' }}", "{{ data.order.total }} {{ 'data.oder' }}"),
        ("{{ data.items[0].pirce }}", "{{ data.items[0].price }}"),
        ("{% for i in data.items | reverse %}{{ i.pirce }}{% endfor %}", None),
        ("{% for e in digest.events %}{{ e.data.order.totl }}{% endfor %}", None),
        ("{{ t('a', coupon=coupon) }}", "{{ t('a', coupon=data.coupon) }}"),
        ("{{ unsubscibe_url }}", "{{ unsubscribe_url }}"),
    ],
)
def test_a_near_miss_is_found_and_corrected(carried, typed, meant):
    document = draft(typed, cupon="in the sample")
    fixed = corrected(document, near_misses(document, carried))
    assert fixed.source.email.body == (meant or typed.replace("pirce", "price").replace("totl", "total"))


@pytest.mark.parametrize(
    "sound",
    [
        "{% if data.referrer %}{{ data.referrer.nmae }}{% endif %}",
        "{% for gift in data.gifts %}{{ gift.pirce }}{{ loop.index }}{% endfor %}",
        "{% set name = data.url %}{{ name }} {{ recipient.attributes.plan }} {{ brand.name }} {{ mail.language }}",
        "<style>a{name}</style>{% raw %}{name}{% endraw %}${name}",
        "{{ data.ulr",
    ],
)
def test_sound_and_unfinished_text_has_none(sound):
    assert near_misses(draft(sound), FieldTree.of([EVENT])) == []


def test_a_near_miss_has_its_place_and_its_correction_leaves_the_sample():
    document = draft("\n{{ data.cupon }}", cupon="SALE")
    (miss,) = near_misses(document, FieldTree.of([EVENT]))
    assert str(miss) == "en, email body, line 2: `data.cupon` is in no recent event: did you mean `data.coupon`?"
    assert corrected(document, [miss]).stored()["sample"] == {"coupon": "SALE"}


def test_the_sample_suggests_only_while_there_are_no_events():
    document = draft("{{ data.ulr }}", url="u")
    assert [miss.replacement for miss in near_misses(document, FieldTree())] == ["data.url"]
    assert near_misses(document, FieldTree.of([{"ulr": 1}])) == []


def test_two_plausible_fields_are_no_slip():
    slips = "cupon:coupon ulr:url nmae:name firstName:first_name adress:address amoumt:amount"
    fields = "line1:line2 item:items date:rate end_date:send_date min:mid user:used refund:refunded title_de:title_da"
    assert all(is_slip(*pair.split(":")) for pair in slips.split())
    assert not any(is_slip(*pair.split(":")) for pair in fields.split())
