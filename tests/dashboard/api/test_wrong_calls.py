"""A developer's usual slips get an answer that says what to write."""


def test_a_wrong_field_time_or_method_is_told_in_plain_words(site):
    event = {"template": "welcome", "to": ["42"]}
    for call, words in (
        (("POST", "/events", event | {"sendAt": "soon"}), "sendAt: there is no such field"),
        (("POST", "/events", event | {"send_at": "2027-01-01 10:00"}), "send_at: give the time with its zone, such as"),
        (("GET", "/messages?since=2027-01-01T10:00:00+01:00"), "in a URL, the + of a zone is %2B"),
        (("GET", "/events"), "This address takes POST, not GET."),
    ):
        assert words in site.api(*call).json["message"]
