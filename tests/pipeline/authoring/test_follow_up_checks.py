import tomllib
from html import unescape

from templates_store.files.toml_text import dump_toml
from tests.caller import email, someone
from tests.commands import zvonek


def refusal(site, key):
    reply = site.api("POST", f"/templates/{key}/publish", {})
    assert reply.status_code == 422, reply.text
    return reply.json["message"]


def following(key, **step):
    return {"follow_ups": [{"template": key, "after": "1d", **step}]}


def test_the_first_templates_events_must_fill_a_follow_up_whichever_is_published(site):
    site.template(email("{{ data.seats }}"), "tips", name="Tips", sample={"seats": 1})
    site.draft(key="welcome", name="Welcome", **following("tips"))
    assert "in “Tips”, `seats` is missing in the sample of “Welcome”" in refusal(site, "welcome")
    site.template(key="welcome", name="Welcome")
    for data in ({"plan": "pro", "seats": 2}, {"plan": "free"}):
        site.send("welcome", someone(), data=data)
    # A sample that has the field proves nothing once real events lack it.
    site.draft(key="welcome", name="Welcome", sample={"seats": 1}, **following("tips"))
    assert "`seats` is missing in 1 of the last 2 events of “Welcome”" in refusal(site, "welcome")

    site.template(email("Tips"), "tips")
    site.ok("POST", "/templates/welcome/publish", {})
    site.draft(email("{{ data.plan + 1 }}"), "tips", sample={"plan": 1})
    assert "2 of the last 2 events of “Welcome”" in refusal(site, "tips")
    site.template(email("{{ data.plan }}"), "tips", sample={"plan": "x"})
    site.draft(key="welcome", **following("tips", **{"if": [{"field": "data.paln", "op": "exists"}]}))
    assert "did you mean `plan`" in refusal(site, "welcome")


def test_what_cannot_be_on_a_timeline_is_refused_by_name(site):
    site.template(key="tips", name="Tips"), site.draft(key="unfinished")
    site.template(key="reset", secret_fields=["code"]), site.template(key="reset")
    assert "did you mean `tips`" in refusal(site, site.draft(**following("tpis")))
    assert "never been published" in refusal(site, site.draft(**following("unfinished")))
    assert "holds secrets or once did" in refusal(site, site.draft(**following("reset")))
    assert "can have no follow-ups" in refusal(site, site.draft(key="reset", **following("tips")))
    site.template(key="welcome", name="Welcome", **following("tips"))
    assert "follow-up of “Welcome”" in refusal(site, site.draft(key="tips", secret_fields=["code"]))
    for steps, words in (
        ([{"after": "1d"}, {"after": "24h"}], "follows twice"),
        ([{"after": "1d"}] * 11, "limit of 10"),
    ):
        written = {"content": {"en": email()}, "follow_ups": [{"template": "tips", **each} for each in steps]}
        assert words in site.api("PUT", "/templates/welcome", written).json["message"]


def test_the_review_describes_the_change_and_warns_of_what_is_not_measured(site):
    site.template(key="receipt", mandatory=True), site.template(key="welcome")
    site.ok("PUT", "/recipients/eva", {})
    site.ok("POST", "/goals", {"goal": "subscribed", "recipient": "eva"})
    steps = [
        {"template": "receipt", "after": f"{n}d", "unless": each}
        for n, each in enumerate(("opened", "clicked", "read"), 1)
    ]
    site.draft(key="welcome", follow_ups=steps, goal="subscibed")
    page = unescape(site.staff("editor").page("/admin/review/welcome"))
    assert "After 2 days, unless clicked: receipt." in page
    assert "“unless clicked” can stop nobody, because this template does not count clicks" in page
    assert "“unless read” can stop nobody" in page and "“unless opened”" not in page
    assert "did you mean <code>subscribed</code>" in page
    assert "because it adds a follow-up that is mandatory or critical" in page and "still gets" not in page

    site.template(key="tips", name="Good tips")
    site.ok("PUT", "/categories/welcome", {"opt_in": True})
    site.draft(key="welcome", **following("tips"))
    page = unescape(site.staff("editor").page("/admin/review/welcome"))
    assert "Good tips (tips)" in page and "unsubscribes from this template still gets “Good tips”" in page
    assert "because it adds a follow-up that needs no yes" in page


def test_files_carry_a_timeline_in_any_order(site, tmp_path):
    timeline = following("z-tips", unless="opened", **{"if": [{"any": [{"field": "data.plan", "op": "exists"}]}]})
    (folder := tmp_path / "in" / "templates").mkdir(parents=True)

    def imported(sample):
        first = {"content": {"en": email()}, "sample": sample, "goal": "paid", **timeline}
        later = {"content": {"en": email("{{ data.seats }}")}, "sample": {"seats": 1}}
        for key, document in (("a-welcome", first), ("z-tips", later)):
            (folder / f"{key}.toml").write_text(dump_toml({"schema": 1} | document))
        return zvonek(site.settings, "templates", "import", folder.parent, "--publish")

    assert "`seats` is missing in the sample of “a-welcome”" in imported({"plan": "x"}).output
    assert imported({"plan": "x", "seats": 2}).exit_code == 0
    assert zvonek(site.settings, "templates", "export", tmp_path / "out").exit_code == 0
    written = tomllib.loads((tmp_path / "out" / "templates" / "a-welcome.toml").read_text())
    assert (written["follow_ups"], written["goal"]) == (timeline["follow_ups"], "paid")
