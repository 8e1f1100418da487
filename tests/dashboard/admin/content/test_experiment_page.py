from datetime import UTC, datetime, timedelta

from dashboard.admin.content.reviewing.experiment_words import percent, result_rows, verdict_words
from pipeline.authoring.experiments.statistics import Rate
from pipeline.authoring.experiments.verdict import Comparison, judge
from templates_store.base.models import Experiment
from tests.caller import email, someone
from tests.pipeline.support.pages import words


def said(hours=48, outcome=None, **measures):
    started = datetime(2027, 1, 1, tzinfo=UTC)
    measured = {name: Comparison(Rate(old, people), Rate(new, people)) for name, (old, new, people) in measures.items()}
    results = {side: {"reached": 1000} for side in ("old", "new")}
    experiment = Experiment(
        results=results, started_at=started, counted_at=started + timedelta(hours=hours), outcome=outcome
    )
    found = verdict_words(experiment, measured, judge(measured))
    return f"{found.headline}. {found.sentence}"


def test_the_verdict_says_what_is_known_and_how_long_to_wait():
    assert said(opened=(300, 450, 1000)) == "The new version is better. Clearly more people opened it."
    assert said(opened=(300, 450, 1000), unsubscribed=(5, 60, 1000)).endswith(
        "both better and worse. Clearly more people opened it. Clearly more people unsubscribed."
    )
    assert (
        said(outcome="kept_old", clicked=(200, 90, 1000)) == "The new version was worse. Clearly fewer people clicked."
    )
    assert said(opened=(300, 360, 1000)).endswith(
        "by opens, it needs roughly 4,000 more people: about 4 days at the pace so far."
    )
    assert said(0.1, opened=(300, 360, 1000)).endswith("roughly 4,000 more people.")
    assert "over a year" in said(clicked=(1, 1, 1000)) and "can only show harm" in said(bounced=(0, 0, 1000))
    assert said(outcome="replaced", opened=(300, 360, 1000)).startswith("No verdict")
    assert said(opened=(30_000, 30_100, 100_000)).startswith("No clear difference")
    shares = [percent(each) for each in (0, 0.00002, 0.0025, 0.28, 0.9996, 1)]
    assert shares == ["0%", "<0.01%", "0.25%", "28%", ">99.9%", "100%"]
    one_sided = {"clicked": Comparison(Rate(3, 10), Rate(0, 0))}
    cells = {row.label: [cell and cell.rate for cell in row.cells] for row in result_rows(one_sided, judge(one_sided))}
    assert cells["Clicked"] == [(3, 10), None] and cells["Opened"] == [None, None]


def test_the_screens_follow_an_experiment_that_stops_itself(site):
    editor, key = site.staff("editor"), site.template(email("Old {{ data.n }}"), sample={"n": 1})
    review, page, history = f"/admin/review/{key}", f"/admin/experiments/{key}/2", f"/admin/history/{key}"
    site.draft(email("{{ 1 // data.n }}"), key, sample={"n": 1}, category="other")
    assert "cannot be tried on a share first" in editor.page(review) and "Try it on" not in editor.page(review)
    site.draft(email("{{ 1 // data.n }}"), key, sample={"n": 1})
    publish, fields = editor.form(review, "/publish")
    assert editor.client.post(f"{review}/try", data=fields | {"share": "50"}).location == page
    assert "Something changed" in editor.client.post(publish, data=fields, follow_redirects=True).text
    assert "Publishing this ends the experiment" in editor.page(review) and "Try it on" not in editor.page(review)
    assert "Trying version 2 on 50%" in editor.page("/admin/templates/")
    keep_new, stale = editor.form(page, "/keep/new")

    site.send(key, *(someone() for _ in range(24)), data={"n": 0})
    assert "Version 2 was withdrawn, because it failed on a real message" in words(editor.page(page))
    assert all("stopped itself" in editor.page(each) for each in ("/admin/templates/", f"/admin/templates/{key}"))
    assert "24 sent" in words(editor.page(history)) and "Nothing sent" in editor.page(history)
    assert "It was only tried on a share. Version 2 was withdrawn" in words(editor.page(history))
    assert (
        "has ended already, and version 1 is live"
        in editor.client.post(keep_new, data=stale, follow_redirects=True).text
    )
    site.template(email("Mended"), key)
    assert "stopped itself" not in editor.page("/admin/templates/") and "stopped itself" in editor.page(history)
