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
