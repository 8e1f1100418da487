from tests.caller import someone


def test_what_will_hardly_do_what_was_meant_is_accepted_with_a_warning_also_when_repeated(site):
    key = site.template()
    site.ok("POST", "/topics/newsletter/members", {"recipients": [someone(id="known@example.com")]})
    expected = {
        "no topic 'newsleter'": {"topic": "newsleter"},
        "did you mean `newsletter`?": {"topic": "Newsletter"},
        "to.1.email cannot be used": {"to": [someone(), someone(email="eva@")]},
        "to is empty": {"to": []},
        "expires_at had already passed": {"to": [someone()], "expires_at": "2020-01-01T00:00:00Z"},
        "to.0 is read as an id": {"to": ["eva@example.com"]},
    }
    for number, (words, fields) in enumerate(expected.items()):
        call = {"template": key, **fields}
        answer = site.ok("POST", "/events", call, {"Idempotency-Key": str(number)})
        assert [words in warning for warning in answer["warnings"]] == [True], answer
        assert site.ok("POST", "/events", call, {"Idempotency-Key": str(number)}) == answer
        assert site.ok("POST", "/events/batch", {"events": [call | {"idempotency_key": number}]})["items"] == [answer]
    to = ["known@example.com", {"email": "guest@example.com", "name": "Guest"}]
    sound = {"template": key, "topic": "newsletter", "to": to, "expires_at": "2999-01-01T00:00:00Z"}
    assert list(site.ok("POST", "/events", sound)) == ["id"]


def test_a_preference_without_effect_and_a_member_without_a_usable_address_get_a_warning(site):
    site.template(category="comments"), site.template(category="receipts", mandatory=True)
    joined = site.ok("POST", "/topics/news/members", {"recipients": [{"id": "eva", "phone": "601"}]})
    assert joined["warnings"][0].startswith("recipients.0.phone cannot be used")

    def patch(**fields):
        return site.ok("PATCH", "/recipients/eva/preferences", fields).get("warnings")

    no = {"email": False}
    assert patch(choices={"coments": no, "receipts": no}, digests={"other": "daily"}) == [
        "choices.coments is stored, but no published template has this category: did you mean `comments`?",
        "choices.receipts is stored, but its templates are mandatory and go all the same",
        "digests.other is stored, but no published template has this category",
    ]
    assert site.ok("GET", "/recipients/eva/preferences")["choices"]["coments"] == no
    assert patch(choices={"coments": {"email": None}, "comments": no, "*": no}, digests={"other": None}) is None
