from urllib.parse import quote

NAMES = ("a/members", "a/members/b", "a/devices", "a/devices/b", "a/preferences", "a/export", "/č/", "a\nb", "a%2Fb")


def test_any_id_or_key_can_be_named_with_its_slashes_encoded(site):
    for name in NAMES:
        path = quote(name, safe="")
        site.ok("POST", f"/topics/{path}/members", {"recipients": [name]})
        assert site.ok("GET", f"/topics/{path}").items() >= {"key": name, "count": 1}.items()
        assert site.ok("GET", f"/topics/{path}/members")["items"] == [{"id": name}]
        assert site.ok("GET", f"/recipients/{path}")["id"] == name
        site.ok("DELETE", f"/topics/{path}/members/{path}")
        assert site.ok("GET", f"/topics/{path}")["count"] == 0
        site.ok("DELETE", f"/recipients/{path}")
        assert site.api("GET", f"/recipients/{path}").status_code == 404
    site.ok("PUT", "/recipients/shop/42", {})
    assert site.ok("GET", "/recipients/shop%2f42")["id"] == "shop/42"
    assert site.api("GET", "/templates/a%2Fb").status_code == 404
