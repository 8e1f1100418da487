from tests.caller import someone


def test_the_builder_is_offered_real_fields_and_no_value_that_points_to_a_person(site):
    shared = {"first_name": "Jan", "manager": "boss@example.com", "spent": "1 290,50", "vip": "Ano", "tags": ["a"]}
    shared |= {"eva@example.com": 1}
    shared |= {"Prénom": "Luc", "2025_spend": "12", "plan_name": "Team", "address": {"country": "DE", "line1": "Elm"}}
    plans = ["pro"] * 10 + ["PRO"] * 10 + ["rare"] * 19
    people = [someone(locale="cs", attributes=shared | {"plan": plan}) for plan in plans]
    for person, since in zip(people, ["3/28/2026", "01/02/2026", "-"] * 13, strict=True):
        person["attributes"]["shop"] = {"since": since}
    site.ok("POST", "/topics/all/members", {"recipients": people})
    key = site.template(sample={"order": {"total": 1}, "code": "x"}, secret_fields=["code"])
    site.post(key, people[0]["id"], data={"city": "Brno", "code": "1"})
    answer = site.staff("editor").get(f"/admin/conditions/fields?template={key}").json["fields"]
    offered = {each["field"].removeprefix("recipient."): (each["type"], each["values"]) for each in answer}
    assert [each.lower() for each in offered.pop("attributes.plan")[1]] == ["pro"]
    assert offered == {
        **dict.fromkeys(("attributes.first_name", "attributes.manager", "data.city"), ("text", [])),
        **dict.fromkeys(("id", "email", "phone", "name", "timezone"), ("text", [])),
        **dict.fromkeys(("attributes.spent", "data.order.total"), ("number", [])),
        **dict.fromkeys(("attributes.shop.since", "created_at"), ("date", [])),
        **dict.fromkeys(("attributes.Prénom", "attributes.address.line1"), ("text", [])),
        "attributes.2025_spend": ("number", []),
        "attributes.plan_name": ("text", ["Team"]),
        "attributes.address.country": ("text", ["DE"]),
        "attributes.vip": ("boolean", []),
        "attributes.tags": ("list", ["a"]),
        "locale": ("text", ["cs"]),
    }
    assert site.staff("support").get("/admin/conditions/fields").status_code == 403
