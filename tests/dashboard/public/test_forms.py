"""The recipients' forms when they are sent twice, late, or with a mistake."""

import pytest

from tests.dashboard.public.pages import Page

SAVE, NEWS_OFF = "Save my choices", {"news": {"email": False}}


class Eva:
    def __init__(self, site, sendgrid):
        self.site, self.visitor = site, site.app.test_client(use_cookies=False)
        site.template(key="news", category="news")
        site.template(key="orders", category="orders")
        site.send("news", {"id": "eva", "email": "eva@example.com"})
        self.link = sendgrid.mails[0].headers["List-Unsubscribe"].strip("<>")

    def preferences(self, **patch):
        return self.site.ok("PATCH", "/recipients/eva/preferences", patch)

    def choices(self):
        return self.site.ok("GET", "/recipients/eva/preferences")["choices"]

    def zone(self):
        return self.site.ok("GET", "/recipients/eva")["timezone"]

    def page(self, **request):
        return Page(self.visitor, self.preferences()["preferences_url"], **request)

    def one_click(self):
        assert self.visitor.post(self.link, data={"List-Unsubscribe": "One-Click"}).status_code == 200


@pytest.fixture
def eva(site, sendgrid):
    return Eva(site, sendgrid)


def test_a_double_tap_keeps_undo(eva):
    asking = Page(eva.visitor, eva.link)
    _, second = asking.press("Unsubscribe"), asking.press("Unsubscribe")
    assert eva.choices() == NEWS_OFF
    assert "The change is undone" in second.press("Undo").text and eva.choices() == {}

    page, typed = eva.page(), {"untick": ["news:email"], "from": "22:00", "to": "07:00", "timezone": "Asia/Tokyo"}
    _, second = page.press(SAVE, **typed), page.press(SAVE, **typed)
    assert (eva.choices(), eva.zone()) == (NEWS_OFF, "Asia/Tokyo")
    second.press("Undo")
    assert (eva.choices(), eva.zone(), eva.preferences()["quiet_hours"]) == ({}, None, None)


@pytest.mark.both_databases
def test_no_page_left_open_undoes_a_later_no(eva):
    done = Page(eva.visitor, eva.link).press("Unsubscribe")
    eva.one_click()
    assert "stays off" in done.press("Undo").text and eva.choices() == NEWS_OFF

    page = eva.page()
    page.press(SAVE, tick=["news:email"])
    assert eva.choices() == {}
    eva.preferences(choices=NEWS_OFF)
    again = page.press(SAVE, tick=["news:email"], untick=["orders:email"])
    assert "stays off" in again.text and eva.choices() == NEWS_OFF | {"orders": {"email": False}}
    again.press(SAVE, tick=["news:email", "orders:email"])
    assert eva.choices() == {}

    left = eva.page().press("Unsubscribe from everything")
    left.press("Undo").press("Unsubscribe from everything")
    assert "stays off" in left.press("Undo").text and eva.choices() == {"*": {"*": False}}


def test_a_stale_page_changes_only_what_was_altered_also_after_a_mistake(eva):
    eva.preferences(quiet_hours={"from": "22:00", "to": "07:00"})
    page = eva.page()
    eva.preferences(quiet_hours={"to": "09:00"}, choices=NEWS_OFF)
    page.press(SAVE, **{"from": "late"}).press(SAVE, **{"from": "21.30"})
    assert (eva.choices(), eva.preferences()["quiet_hours"]) == (NEWS_OFF, {"from": "21:30", "to": "09:00"})
    eva.preferences(quiet_hours=None)
    page.press(SAVE, **{"from": "23:00"})
    assert eva.preferences()["quiet_hours"] == {"from": "23:00", "to": "07:00"}


def test_a_mistake_is_named_beside_its_field_in_the_recipient_s_language(eva):
    eva.site.ok("PUT", "/recipients/eva", {"locale": "de-AT"})
    page = eva.page().press("Auswahl speichern", untick=["news:email"], timezone="Asia/Tokyo", **{"from": "22:00"})
    assert page.reply.status_code == 422 and "Es wurde nichts gespeichert." in page.text
    assert "zwei verschiedene Uhrzeiten" in page.error("to") and not page.error("from")
    assert (page.value("from"), eva.choices(), eva.zone()) == ("22:00", {}, None)
    assert page.press("Auswahl speichern", to="25:00").error("to") == "Geben Sie eine Uhrzeit wie 22:00 ein."
    page.press("Auswahl speichern", to="06:00")
    assert (eva.choices(), eva.zone()) == (NEWS_OFF, "Asia/Tokyo")


def test_somebody_without_a_zone_gets_the_usual_one_with_their_quiet_hours(eva):
    usual = {"uk": "Europe/Kyiv", "pt-BR": "America/Sao_Paulo", "de-AT,de": "Europe/Vienna", "en": ""}
    assert {each: eva.page(headers={"Accept-Language": each}).value("timezone") for each in usual} == usual
    eva.site.ok("PUT", "/recipients/eva", {"locale": "cs"})
    page = eva.page()
    assert page.tree.xpath("//*[@name='timezone']/*[@selected]/text()") == ["Česko"] and "Rusko – Moskva" in page.text
    page = page.press("Uložit nastavení", untick=["news:email"])
    assert eva.zone() is None
    page.press("Uložit nastavení", **{"from": "22:00", "to": "07:00"})
    assert eva.zone() == "Europe/Prague"


def test_quiet_hours_that_are_in_utc_are_shown_in_utc(eva):
    eva.preferences(quiet_hours={"from": "22:00", "to": "07:00"})
    page = eva.page(headers={"Accept-Language": "cs"})
    assert page.value("timezone") == "" and not page.tree.xpath("//script")
