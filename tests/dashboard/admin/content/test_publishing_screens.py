import html
import json
import re

from hypothesis import given
from hypothesis import strategies as st

from dashboard.admin.content.reviewing.diff import diff
from tests.caller import email, someone


def seen(page):
    return re.search(r'name="seen" value="([^"]+)"', page)[1]


def words(page):
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page)).split())


def subject(site, key):
    return site.message(site.outcome(key, someone()))["content"]["subject"]


TEXTS = st.lists(st.sampled_from(["a", "bc", " ", "</p>", "\n", "."]), max_size=6).map("".join)


@given(TEXTS, TEXTS)
def test_a_difference_holds_both_texts(before, after):
    pieces = diff(before, after)
    assert "".join(text for kind, text in pieces if kind != "added") == before
    assert "".join(text for kind, text in pieces if kind != "removed") == after


def test_a_difference_marks_the_word_and_skips_what_is_far_from_it():
    lines = [f"<p>Line {n}</p>" for n in range(30_000)]
    pieces = diff("".join(lines), "".join(lines).replace("Line 50<", "Row 50<"))
    assert [piece for piece in pieces if piece.kind in ("added", "removed")] == [("removed", "Line"), ("added", "Row")]
    assert sum(len(piece.text) for piece in pieces) < 300


def test_an_editor_asks_and_an_admin_declines_then_approves(site):
    key, editor, admin = site.template(email("Old"), secret_fields=["code"]), site.staff("editor"), site.staff("admin")
    site.draft(email("New <b>"), key, secret_fields=["code"])
    review = f"/admin/review/{key}"
    page = editor.page(review)
    assert "Ask an admin" in page and "holds secrets" in page and "New <b>" not in page
    assert "Only an admin" in editor.fill(review, "/publish").text and subject(site, key) == "Old"
    assert "Approvals" not in admin.page("/admin/templates/")
    editor.submit(f"{review}/ask", note="Clearer")
    assert "Approvals" in admin.page("/admin/templates/") and "Clearer" in admin.page("/admin/review/")
    admin.submit(f"{review}/decline", note="Too short")
    assert "Too short" in editor.page(review) and "Nothing waits" in admin.page("/admin/review/")
    editor.submit(f"{review}/ask", note="Clearer")
    looked_at = seen(admin.page(review))
    site.draft(email("Newer"), key, secret_fields=["code"])
    again = admin.fill(review, "/publish", seen=looked_at, note="Mine").text
    assert "Something changed" in again and "has edited the draft since" in again and 'value="Mine"' in again
    history = admin.submit(f"{review}/publish", seen=seen(again)).text
    assert "Clearer (asked for by editor@example.com)" in history and subject(site, key) == "Newer"


def test_the_review_shows_a_changed_layout_and_no_value_of_an_event(site):
    key, editor = site.template(email(format="rich"), secret_fields=["code"]), site.staff("editor")
    site.send(key, someone(), data={"code": "hunter2", "by": {"eva@example.org": 1}})
    source = '{{ content }}<img src="https://example.com/{{ data.code | default(1) }}">'
    saved = editor.fill("/admin/layouts/edit/default", source=source)
    assert "once an admin approves" in saved.text and "Still sending with an older" in saved.text
    page = editor.page(f"/admin/review/{key}?source=refresh")
    assert "data.code" in words(page) and "hunter2" not in page and "eva@example.org" not in page
    frame = editor.get(f"/admin/review/{key}/frame?source=refresh&locale=en")
    assert "example.com/1" in frame.text and frame.headers["Content-Security-Policy"].startswith("sandbox;")


def test_the_check_streams_its_progress_and_offers_the_urlencode_fix(site):
    body = '<a href="https://example.com/?email={{ recipient.email }}">A</a>'
    key, editor = site.draft(email(body=body)), site.staff("editor")
    *progress, last = map(json.loads, editor.page(f"/admin/review/{key}/check").splitlines())
    assert progress == [{"done": 1, "total": 1}] and "Fix it" in last["html"]
    assert "Fix it" not in editor.submit(f"/admin/review/{key}/fix", fix="encode").text
    assert site.ok("GET", f"/templates/{key}")["content"]["en"]["email"]["body"] == body.replace(
        " }}", " | urlencode }}"
    )


def test_history_compares_any_two_versions_and_copies_one_to_the_draft(site):
    key, editor = site.template(email("First words")), site.staff("editor")
    for text in ("Second", "Third"):
        site.template(email(f"{text} words"), key, expires_after="1h")
    page = words(editor.page(f"/admin/history/{key}?from=1&to=3"))
    assert "Removed: FirstAdded: Third words" in page and "Removed: 3 daysAdded: 1 hour" in page
    assert editor.get(f"/admin/history/{key}?to=4").status_code == 404
    assert "changed this draft" in editor.fill(f"/admin/history/{key}", "/1/restore", revision=1).text
    editor.submit(f"/admin/history/{key}/1/restore", revision=3)
    assert site.ok("GET", f"/templates/{key}")["content"]["en"]["email"]["subject"] == "First words"
    assert subject(site, key) == "Third words"
