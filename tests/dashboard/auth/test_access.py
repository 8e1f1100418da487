import re
import threading
from datetime import timedelta

import pyotp
import pytest
from click.testing import CliRunner

from dashboard.cli import main
from dashboard.staff.accounts import find_staff
from tests.site import PASSWORD, Visitor


def log_in(site, address, password=PASSWORD, path="/login"):
    return Visitor(site.app).submit(path, follow=False, email=address, password=password)


def staff_id(site, role):
    with site.db.read() as conn:
        return find_staff(conn, f"{role}@example.com").id


def test_logging_in_leads_only_to_our_own_pages(site):
    address = site.add_staff("support")
    assert log_in(site, address.upper(), path="/login?next=/admin/messages/").location == "/admin/messages/"
    assert log_in(site, address, path="/login?next=//example.com/admin/").location == "/admin/people/"


def test_guessing_is_throttled_for_a_while(site, clock):
    address = site.add_staff("admin")
    assert [log_in(site, address, "wrong").status_code for _ in range(5)] == [401] * 5
    refused = log_in(site, address)
    assert refused.status_code == 429 and "the limit is 5 for one log-in from one network address" in refused.text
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


def link_in(text):
    return re.search(r"http://localhost/login/password/[\w.-]+", text)[0]


def test_an_invitation_is_mailed_and_works_once(site, sendgrid):
    admin = site.staff("admin")
    assert 'value="eva@example.com"' in admin.submit("/admin/staff/", email="eva@example.com").text
    page = admin.submit("/admin/staff/", email="eva@example.com", roles="editor").text
    (mail,), eva = sendgrid.mails, Visitor(site.app)
    assert "We have mailed" in page and (link := link_in(page)) == link_in(mail.text)
    assert eva.get(link[:-2]).status_code == 410 and eva.get(link).status_code == 200
    assert eva.submit(link, password="short").status_code == 422
    assert "Your password is set" in eva.submit(link, password=PASSWORD).text
    assert eva.submit(link, password="another long password").status_code == 410
    assert log_in(site, "eva@example.com").status_code == 303


def test_inviting_again_ends_the_first_invitation(site):
    admin, eva = site.staff("admin"), Visitor(site.app)
    first = link_in(admin.submit("/admin/staff/", email="eva@example.com", roles="editor").text)
    assert "Invite again" in admin.page("/admin/staff/") and eva.get(first).status_code == 200
    second = link_in(admin.submit(f"/admin/staff/{staff_id(site, 'eva')}/link").text)
    assert (eva.get(first).status_code, eva.get(second).status_code) == (410, 200)


def test_without_a_provider_an_admin_copies_a_link_that_runs_out(open_site, clock):
    site = open_site()
    admin, support = site.staff("admin"), site.staff("support")
    assert "zvonek staff reset" in support.page("/login/forgotten")
    page = admin.submit(f"/admin/staff/{staff_id(site, 'support')}/link").text
    assert "has not been mailed" in page and support.get(link_in(page)).status_code == 200
    clock.shift(timedelta(hours=3))
    assert support.get(link_in(page)).status_code == 410


def test_a_forgotten_password_tells_nothing_of_who_has_a_log_in(site, sendgrid):
    support, stranger = site.staff("support"), Visitor(site.app)
    for address in ("nobody@example.com", "support@example.com"):
        assert "a link is on its way" in stranger.submit("/login/forgotten", email=address).text
    for thread in threading.enumerate():
        if "mail_link" in thread.name:
            thread.join()
    (mail,) = sendgrid.mails
    stranger.submit(link_in(mail.text), password="another long password")
    assert support.get("/admin/").status_code == stranger.get("/admin/").status_code == 302
    asked = [stranger.submit("/login/forgotten", email="nobody@example.com").status_code for _ in range(5)]
    assert asked == [200] * 4 + [429]


def test_two_step_log_in_takes_each_code_once_and_cannot_be_guessed(site, clock):
    editor, address = site.staff("editor"), "editor@example.com"
    codes = pyotp.TOTP(re.search(r'name="secret" value="(\w+)"', editor.page("/admin/account/two-step"))[1])
    set_up = {"secret": codes.secret, "present": PASSWORD}
    assert codes.secret in editor.submit("/admin/account/two-step", **set_up, code="ž").text
    assert "is on" in editor.submit("/admin/account/two-step", **set_up, code=codes.now()).text

    def halfway():
        visitor = Visitor(site.app)
        visitor.submit("/login", email=address, password=PASSWORD)
        assert visitor.get("/admin/").status_code == 302
        return visitor

    assert Visitor(site.app).submit("/login/code", follow=False, code=codes.now()).location == "/login"
    clock.shift(timedelta(minutes=1))
    code = codes.now()
    assert halfway().submit("/login/code?next=/admin/account/", follow=False, code=code).location == "/admin/account/"
    assert [halfway().submit("/login/code", code=code).status_code for _ in range(3)] == [401, 401, 429]
    clock.shift(timedelta(minutes=16))
    site.staff("admin").submit(
        f"/admin/staff/{staff_id(site, 'editor')}", roles="editor", active="yes", two_step_off="yes"
    )
    assert log_in(site, address).location == "/admin/templates/"


def test_a_locked_out_admin_gets_a_link_from_the_command_line(site):
    env = {f"ZVONEK_{name.upper()}": str(site.settings[name]) for name in ("data_dir", "secret_key", "public_url")}
    assert CliRunner().invoke(main, ["staff", "reset", "admin@example.com"], env=env).exit_code == 1
    printed = CliRunner().invoke(main, ["staff", "reset", site.add_staff("admin"), "--two-step-off"], env=env).stdout
    assert "Your password is set" in Visitor(site.app).submit(link_in(printed), password=PASSWORD).text


def test_no_invitation_is_mailed_past_the_allow_list(open_site, sendgrid):
    admin = open_site(**sendgrid.settings, allow_list="@example.org").staff("admin")
    assert "has not been mailed" in admin.submit("/admin/staff/", email="eva@example.com", roles="editor").text
    assert "We have mailed" in admin.submit("/admin/staff/", email="eva@example.org", roles="editor").text
    assert len(sendgrid.mails) == 1


@pytest.mark.both_databases
def test_a_stale_staff_page_does_not_let_a_deactivated_colleague_back_in(site):
    admin, address = site.staff("admin"), site.add_staff("support")
    path = f"/admin/staff/{staff_id(site, 'support')}"
    _, stale = admin.form("/admin/staff/", path)
    assert "Choose at least one role" in admin.fill("/admin/staff/", path, roles=[]).text
    assert f"{address} is deactivated" in admin.fill("/admin/staff/", path, roles=[], active=[]).text
    admin.client.post(path, data=stale | {"roles": ["support", "editor"]})
    with site.db.read() as conn:
        assert (find_staff(conn, address).active, find_staff(conn, address).roles) == (False, ["editor"])
    log = admin.page("/admin/audit/").partition("<tbody>")[2]
    assert log.count("deactivated") == 1 and "changed the access of" in log and "Roles: Editor" in log
    assert "no link was made" in admin.submit(f"{path}/link", _stamp=stale["_stamp"]).text
    assert address in admin.page("/admin/staff/?role=editor&state=deactivated")
    assert address not in admin.page("/admin/staff/?role=support")


def test_a_new_link_ends_the_old_one_and_its_password_lifts_a_lock_out(site):
    admin, support, address = site.staff("admin"), site.staff("support"), "support@example.com"
    first, second = (link_in(admin.submit(f"/admin/staff/{staff_id(site, 'support')}/link").text) for _ in range(2))
    assert support.get(first).status_code == 410 and support.get("/admin/people/").status_code == 200
    assert "/login/password/" not in admin.page("/admin/staff/")
    assert [log_in(site, address, "wrong").status_code for _ in range(6)][-1] == 429
    visitor = Visitor(site.app)
    _, form = visitor.form(second)
    for _ in range(2):
        reply = visitor.client.post(second, data=form | {"password": "a newly chosen one"}, follow_redirects=True)
        assert "Your password is set" in reply.text
    assert log_in(site, address, "a newly chosen one").status_code == 303


def test_a_double_click_on_a_change_of_password_stays_logged_in(site):
    support = site.staff("support")
    url, form = support.form("/admin/account/", "/password")
    before = support.client.get_cookie("zvonek_session").value
    for _ in range(2):
        # The browser drops the first answer, and with it the new session.
        support.client.set_cookie("zvonek_session", before)
        typed = form | {"present": PASSWORD, "password": "a newly chosen one"}
        reply = support.client.post(url, data=typed, follow_redirects=True)
        assert (reply.request.path, "Your password is changed" in reply.text) == ("/admin/account/", True)


def test_a_log_in_page_that_outlived_its_cookie_comes_again(site):
    visitor = Visitor(site.app)
    url, form = visitor.form("/login?next=/admin/people/")
    visitor.client.delete_cookie("zvonek_session")
    reply = visitor.client.post(url, data=form, follow_redirects=True)
    assert (reply.request.args["next"], "open for too long" in reply.text) == ("/admin/people/", True)
