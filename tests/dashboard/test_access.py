import re
from datetime import timedelta

from dashboard.auth.staff import find_staff
from tests.site import PASSWORD, Visitor


def log_in(site, address, password=PASSWORD, path="/login"):
    return Visitor(site.app).submit(path, follow=False, email=address, password=password)


def staff_id(site, role):
    with site.db.read() as conn:
        return find_staff(conn, f"{role}@example.com").id


def test_logging_in_leads_only_to_our_own_pages(site):
    address = site.add_staff("support")
    assert log_in(site, address.upper(), path="/login?next=/admin/messages/").location == "/admin/messages/"
    assert log_in(site, address, path="/login?next=//example.com/admin/").location == "/admin/"


def test_guessing_is_throttled_for_a_while(site, clock):
    address = site.add_staff("admin")
    assert [log_in(site, address, "wrong").status_code for _ in range(5)] == [401] * 5
    assert log_in(site, address).status_code == 429
    clock.shift(timedelta(minutes=16))
    assert log_in(site, address).status_code == 303


def test_deactivating_ends_a_log_in_and_the_last_admin_stays(site):
    admin, support = site.staff("admin"), site.staff("support")
    admin.submit(f"/admin/staff/{staff_id(site, 'support')}", roles="support")
    assert support.get("/admin/").status_code == 302
    assert "only admin" in admin.submit(f"/admin/staff/{staff_id(site, 'admin')}", roles="editor", active="yes").text


def test_a_key_is_shown_once_works_until_revoked_and_is_audited(site):
    admin = site.staff("admin")
    secret = re.search(r"zv_[\w-]{40,}", admin.submit("/admin/keys/", name="Shop", scopes="read").text)[0]
    page, bearer = admin.page("/admin/keys/"), {"Authorization": f"Bearer {secret}"}
    assert secret not in page and site.api("GET", "/stats", headers=bearer).status_code == 200
    admin.submit(re.search(r'action="([^"]+/revoke)"', page)[1])
    assert site.api("GET", "/stats", headers=bearer).status_code == 401
    assert "revoked the API key" in admin.page("/admin/audit/?subject=Shop")
