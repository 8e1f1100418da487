import json
from io import BytesIO

from dashboard.admin.audience import segments as screen
from pipeline.recipients import segments
from tests.pipeline.recipients.test_segments import add_people, where
from tests.pipeline.support.pages import person_url, words

EDIT = "/admin/segments/edit?key=velci-zakaznici"
LARGE = where("spent", 1000, "more_than")


def test_a_segment_is_made_changed_by_two_and_deleted(site):
    add_people(site, 3, lambda n: {"spent": f"{n} 000,50" if n else "0"})
    editor = site.staff("editor")
    for wrong, refusal in (("[{", "did not arrive whole"), (json.dumps(where("spnet", 1)), "attributes.spent")):
        assert refusal in editor.fill("/admin/segments/", name="Velcí zákazníci", where=wrong).text
    editor.fill("/admin/segments/", name="Velcí zákazníci", where=json.dumps(LARGE))
    listed = "Velcí zákazníci Segment everybody whose spent is more than 1000 velci-zakaznici 2"
    assert listed in words(editor.page("/admin/topics/"))
    assert "Segments now Velcí zákazníci" in words(site.staff("support").page(person_url("p001")))

    url, stale = editor.form(EDIT)
    editor.fill(EDIT, where=json.dumps(where("spent", 2000, "more_than")))
    refused = editor.client.post(url, data=stale | {"where": "[]"}, follow_redirects=True)
    assert "changed this to “everybody whose spent is more than 2000”" in refused.text
    assert site.ok("GET", "/topics/velci-zakaznici")["count"] == 1
    editor.fill(EDIT, "/delete")
    assert editor.get(EDIT).status_code == editor.get("/admin/segments/edit?key=all").status_code == 404
    assert "everybody whose spent is more than 2000" in site.staff("admin").page("/admin/audit/")


def test_the_count_goes_in_steps_and_its_sample_is_audited(site, monkeypatch):
    add_people(site, 9, lambda n: {"spent": ["2000", "1,290", ""][n % 3], "diagnosis": "private"})
    editor = site.staff("editor")

    def ask(step, visitor=editor, **body):
        headers = {"X-CSRFToken": visitor.csrf_token}
        return visitor.client.post(f"/admin/segments/{step}", json={"where": LARGE, **body}, headers=headers)

    whole = ask("estimate").json
    assert sorted(whole.pop("people"), key=str) == [{"name": None, "address": f"p{n}@example.com"} for n in (0, 3, 6)]
    unreadable = [{"field": "recipient.attributes.spent", "kind": "number", "count": 3}]
    assert whole == {"fitting": 3, "read": 9, "unreadable": unreadable, "is_exact": True}
    assert "Shown: 3 of everybody whose spent is more than 1000" in words(site.staff("admin").page("/admin/audit/"))

    monkeypatch.setattr(segments, "PAGE", 5)
    monkeypatch.setattr(screen, "READ_IN_ONE_CALL", 5)
    first = ask("count", wants_people=False).json
    second = ask("count", after=first["next"], wants_people=False).json
    assert [(each["fitting"], each["read"], each["people"]) for each in (first, second)] == [(2, 5, []), (1, 4, [])]
    assert second["next"] is None and "p004" not in first["next"]
    site.ok("DELETE", "/recipients/p004")
    assert ask("count", after=first["next"]).status_code == 409
    assert ask("estimate", site.staff("support")).status_code == 403


def test_nobody_is_imported_into_a_segment(site):
    site.ok("PUT", "/topics/everybody", {"name": "Everybody", "where": []})
    file = (BytesIO(b"email\neva@example.com\n"), "list.csv")
    assert "is a segment" in site.staff("editor").fill("/admin/imports/", "/upload", file=file, topic="Everybody").text
