from contextlib import closing
from datetime import timedelta

import pytest
from joserfc.jwk import ECKey

from dashboard.auth.sso import roles_in
from dashboard.auth.staff import list_staff
from tests.fakes.oidc import FakeOidc
from tests.site import Visitor

EVA = {"sub": "1", "email": "Eva@example.com", "email_verified": True, "roles": ["support", "payroll"]}


@pytest.fixture
def provider():
    with closing(FakeOidc()) as fake:
        yield fake


@pytest.fixture
def site(open_site, provider):
    return open_site(**provider.settings)


def sign_on(site, provider, **claims):
    visitor, provider.claims = Visitor(site.app), EVA | claims
    back = provider.approve(visitor.get("/login/sso?next=/admin/account/").location)
    visitor.arrival = visitor.get(back, follow_redirects=True)
    return visitor


def is_in(visitor):
    return visitor.get("/admin/account/").status_code == 200


def everyone(site):
    with site.db.read() as conn:
        return {each.email: each for each in list_staff(conn)}


def test_the_provider_makes_the_log_in_and_decides_its_roles_each_time(site, provider, clock):
    first = sign_on(site, provider)
    assert first.arrival.request.path == "/admin/account/" and first.get("/admin/staff/").status_code == 403
    second = sign_on(site, provider, email="married@example.com", roles="zvonek-admin")
    assert [(email, each.roles) for email, each in everyone(site).items()] == [("eva@example.com", ["admin"])]
    for still_in in (True, False):
        clock.shift(timedelta(hours=7))
        assert is_in(second) == still_in
    third = sign_on(site, provider)
    assert is_in(third) and "gives you no role" in sign_on(site, provider, roles=["payroll"]).arrival.text
    assert not is_in(third)


def test_a_token_that_does_not_verify_lets_nobody_in(site, provider):
    for wrong in ({"aud": "another"}, {"iss": "https://example.com"}, {"nonce": "old"}, {"exp": 1}, {"sub": None}):
        assert "could not be verified" in sign_on(site, provider, **wrong).arrival.text, wrong
    provider.claims = EVA
    meant_for_another_browser = provider.approve(Visitor(site.app).get("/login/sso").location)
    assert Visitor(site.app).get(meant_for_another_browser).location == "/login"
    provider.signing_key = ECKey.generate_key()
    assert not is_in(sign_on(site, provider))
    assert everyone(site) == {}


def test_only_a_verified_address_claims_a_log_in_and_only_once(site, provider):
    admin, email = site.staff("admin"), site.add_staff("support")
    change = f"/admin/staff/{everyone(site)[email].id}"
    assert not any(is_in(sign_on(site, provider, email=email, email_verified=each)) for each in (False, None))
    assert is_in(sign_on(site, provider, email=email))
    assert not is_in(sign_on(site, provider, email=email, sub="2"))
    admin.submit(change, roles="support", active="yes", undo="sso")
    assert is_in(sign_on(site, provider, email=email, sub="2"))
    admin.submit(change, roles="support")
    assert "deactivated" in sign_on(site, provider, email=email, sub="2").arrival.text


def test_a_provider_that_is_down_is_named(site, provider):
    provider.down = True
    assert "not answering" in Visitor(site.app).get("/login/sso", follow_redirects=True).text


def test_roles_are_read_from_a_nested_or_dotted_claim():
    assert roles_in({"realm": {"roles": ["oncall", {}]}}, "realm.roles") == ["oncall"]
    assert roles_in({"https://example.com/roles": ["editor"]}, "https://example.com/roles") == ["editor"]
    assert roles_in({"roles": "not-an-admin"}, "roles") == roles_in({"realm": 1}, "realm.roles") == []
