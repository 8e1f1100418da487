"""Staging's files go to a production in which marketing edits too."""

import threading
from contextlib import contextmanager
from io import BytesIO

import pytest
from PIL import Image
from sqlalchemy import delete
from werkzeug import Response
from werkzeug.serving import make_server

from dashboard.cli import remote
from pipeline.authoring import publishing
from pipeline.authoring.editing.drafting import set_archived
from pipeline.authoring.promotion.differences import difference
from pipeline.authoring.publishing.importing import FolderRelease
from pipeline.runtime.schema import migrate
from templates_store.base.models import SharedPart
from templates_store.base.orm import Base
from templates_store.documents.blocks import Block
from templates_store.documents.layouts import Layout
from templates_store.documents.phrases import Phrase
from templates_store.documents.shared import SharedChange
from templates_store.files import folder
from tests.caller import email, someone
from tests.commands import zvonek

DEPLOY = ("--publish", "--keep-edits")


def write(path, **files):
    for name, text in files.items():
        file = path / f"{name.replace('__', '/')}.toml"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"schema = 1\n{text}\n")


def template(subject):
    return f"[content.en.email]\nsubject = '{subject}'\nbody = '<p>Hello</p>'"


def subject(site, key):
    return site.message(site.outcome(key, someone()))["content"]["subject"]


def everything(site):
    with site.db.read() as conn:
        return [conn.execute(table.select()).all() for table in Base.metadata.sorted_tables]


@contextmanager
def serving(app):
    server = make_server("127.0.0.1", 0, app, threaded=True)
    thread = threading.Thread(target=server.serve_forever, args=(0.01,))
    thread.start()
    try:
        yield f"http://127.0.0.1:{server.port}"
    finally:
        server.shutdown()
        thread.join()


@pytest.mark.both_databases
def test_a_deploy_keeps_edits_stops_at_a_conflict_and_names_what_it_replaces(site, tmp_path):
    def run(*flags):
        return zvonek(site.settings, "templates", "import", tmp_path / "files", *flags)

    write(tmp_path / "files", templates__a=template("A1"), templates__b=template("B1"))
    assert run("--keep-edits").exit_code == 0 and run(*DEPLOY).output == "Published a.\nPublished b.\n"
    site.template(email("By marketing"), "a")
    site.draft(email("Half done"), "b")
    kept = run(*DEPLOY).output
    assert "Kept an edit of template/a: version 2, published by " in kept and "template/b: the draft, saved by" in kept

    write(tmp_path / "files", templates__a=template("A2"), templates__c=template("C1"))
    before = everything(site)
    stopped, shown, forced = run(*DEPLOY), run(*DEPLOY, "--dry-run"), run("--publish", "--dry-run")
    assert (stopped.exit_code, shown.exit_code, forced.exit_code) == (1, 1, 0) and everything(site) == before
    assert "template/a: version 2" in stopped.output and "template/b" not in stopped.output
    assert "  content.en.email.subject:\n    - By marketing\n    + A2\n" in shown.output
    assert "Would add template/c." in forced.output and "Would publish a.\nWould publish c." in forced.output

    write(tmp_path / "files", templates__a=template("By marketing"))
    site.draft(email("And more"), "a")
    assert "Would keep template/a" in run(*DEPLOY, "--dry-run").output
    run(*DEPLOY)
    site.template(email("And more"), "a")
    assert "Kept an edit of template/a: version 3" in run(*DEPLOY).output
    write(tmp_path / "files", templates__a=template("A2"))
    assert "did you mean `template/a`" in run(*DEPLOY, "--replace", "templates/a").output
    assert "Replaced an edit of template/a: version 3" in run(*DEPLOY, "--replace", "template/a").output
    assert subject(site, "a") == "A2" and "Half done" in site.api("GET", "/templates/b").text
    site.ok("POST", "/templates/a/rollback", {"version": 1})
    assert "Kept an edit of template/a" in run(*DEPLOY).output and subject(site, "a") == "A1"
    plain = run("--publish").output
    assert "Replaced an edit of template/a" in plain and "Replaced an edit of template/b: the draft" in plain
    assert run(*DEPLOY).output == "Nothing has changed.\n"


def test_a_deploy_in_two_steps_stops_at_a_conflict_and_names_what_is_archived_or_wrong(site, tmp_path):
    def run(*flags):
        return zvonek(site.settings, "templates", "import", tmp_path / "files", *flags).output

    for word in ("One", "Two"):
        write(tmp_path / "files", templates__a=template(word), brand=f"name = '{word}'")
        run(*DEPLOY)
    site.ok("POST", "/templates/a/rollback", {"version": 1})
    site.ok("PUT", "/brands/default", {"name": "Ours"})
    write(tmp_path / "files", templates__a=template("Three"), brand="name = 'Three'")
    assert run("--keep-edits") == "Saved the brand.\nSaved the draft of a.\n"
    assert "\n  brand/default: revision" in (stopped := run(*DEPLOY)) and "\n  template/a: version 3" in stopped

    with site.db.write() as conn:
        set_archived(conn, "a", True, "eva@example.com")
    assert "a is archived here" in run("--publish") and run("--publish") == "Nothing has changed.\n"
    write(tmp_path / "files", templates__b=f"{template('B')}\n[[follow_ups]]\ntemplate = 'a'\nafter = '1d'")
    assert "templates/b.toml, line 5: follow-ups: the follow-up “a” is archived" in run("--publish")


def test_shared_parts_are_kept_too_also_at_the_first_import_after_an_upgrade(site, tmp_path, monkeypatch):
    def run(*flags):
        return zvonek(site.settings, "templates", "import", tmp_path / "files", *flags)

    def write_all(word):
        write(
            tmp_path / "files",
            templates__a=template(word),
            layouts__plain=f"name = '{word}'\nsource = '{{{{ content }}}}'",
            blocks__tip=f"name = 'Tip'\ncontent.en = '<p>{word}</p>'",
            phrases=f"phrases.hi.texts.en.other = '{word}'",
            brand=f"name = '{word}'",
            categories=f"categories.news.texts.en.name = '{word}'",
        )

    def forget_imports():
        with site.db.write() as conn:
            conn.execute(delete(SharedPart).where(SharedPart.kind == "import mark", ~SharedPart.key.like("category/%")))

    write_all("One")
    assert "Left out category/news, which needs --publish." in run().output
    run(*DEPLOY)
    forget_imports()
    write_all("Two")
    assert "edit" not in (done := run(*DEPLOY)).output and done.exit_code == 0 and subject(site, "a") == "Two"

    parts = (
        Layout(key="plain", name="Ours", source="{{ content }}"),
        Phrase(key="hi", texts={"en": {"other": "Ours"}}),
        Block(key="tip", name="Tip", content={"en": "<p>Ours</p>"}),
    )
    publishing.change_shared(site.service, SharedChange.of(*parts), "eva@example.com", as_admin=True)
    publishing.change_shared(site.service, SharedChange(blocks={"tip": None}), "eva@example.com", as_admin=True)
    site.ok("PUT", "/brands/default", {"name": "Ours"})
    site.ok("PUT", "/categories/news", {"texts": {"en": {"name": "Ours"}}, "opt_in": True})
    site.template(email("Ours"), "a")
    names = ["brand/default", "block/tip", "layout/plain", "phrase/hi", "template/a", "category/news"]
    before = everything(site)
    assert [line.split()[4].rstrip(":") for line in run(*DEPLOY).output.splitlines()] == names
    assert everything(site) == before
    forget_imports()
    refused = run(*DEPLOY).output
    # A layout keeps no history, so only the template and the brand can tell that their files are the same.
    assert [name for name in names if f"  {name}: " in refused] == ["layout/plain", "phrase/hi"]

    check = FolderRelease.require_passing
    with monkeypatch.context() as patch:
        patch.setattr(FolderRelease, "require_passing", lambda self: (check(self), site.draft(email("Late"), "a")))
        assert "while the files were checked" in run("--publish").output
    assert run("--publish").output.count("Replaced an edit") == 5
    assert site.ok("GET", "/categories/news")["opt_in"]


def test_files_carry_images_and_categories_over_the_api(site, open_site, tmp_path, monkeypatch):
    picture, files = BytesIO(), tmp_path / "files"
    Image.new("RGB", (30, 20), "teal").save(picture, "JPEG")
    url = site.ok("POST", "/images?name=Logo.jpg", picture.getvalue())["url"]
    path = url.removeprefix("http://localhost")
    site.ok("PUT", "/brands/default", {"logo_url": url})
    site.template(email(body=f'<img alt="" src="{url}">'), "a", category="offers")
    site.ok("PUT", "/categories/offers", {"texts": {"cs": {"name": "Nabídky"}}, "opt_in": True})
    production = open_site(data_dir=tmp_path / "production", public_url="https://notify.example.com")
    migrate(production.db)

    def run(key, *words):
        return zvonek({"key": key, "data_dir": tmp_path / "none"}, "templates", *words)

    with serving(site.app) as staging:
        assert run(site.new_key("read"), "export", files, "--url", staging).exit_code == 0
    assert all("localhost" not in each.read_text() for each in files.rglob("*.toml"))
    assert "Set ZVONEK_PUBLIC_URL" in zvonek({"data_dir": tmp_path / "production"}, "templates", "import", files).output
    with serving(production.app) as address:
        deploy = ("import", files, "--url", address, *DEPLOY)
        assert "ZVONEK_KEY" in run("", *deploy).output and "does not know this API key" in run("x", *deploy).output
        assert "lacks the scope" in run(production.new_key("read"), *deploy).output
        image = files / path[1:]
        image.write_bytes((content := image.read_bytes()) + b"\n")
        assert "has been altered" in run(production.key, *deploy).output
        image.unlink()
        assert f"templates/a.toml, line 6: {path[1:]} is neither" in run(production.key, *deploy).output
        image.write_bytes(content)
        assert "Saved the image Logo.jpg." in run(production.key, *deploy).output
        assert run(production.key, *deploy).output == "Nothing has changed.\n"
        monkeypatch.setattr(folder, "BODY_LIMIT", 100)
        assert "over the limit" in run(production.key, *deploy).output
    assert production.app.test_client().get(path).data == content
    assert f"https://notify.example.com{path}" in production.api("GET", "/templates/a").text
    assert production.ok("GET", "/brands/default")["logo_url"] == f"https://notify.example.com{path}"
    assert production.ok("GET", "/categories/offers") == site.ok("GET", "/categories/offers")
    assert not (tmp_path / "none").exists()


def test_a_wrong_server_gets_no_second_call_and_writes_no_file(tmp_path, monkeypatch):
    asked, released = [], threading.Event()
    answers = {
        "moved": Response(status=302, headers={"Location": "/elsewhere"}),
        "page": Response("<html>"),
        "stray": Response('{"files": {"../outside.toml": ""}, "images": {}}'),
    }

    def app(environ, start):
        asked.append(name := environ["PATH_INFO"].split("/")[1])
        if name == "silent":
            released.wait(10)
        return answers.get(name, Response())(environ, start)

    with serving(app) as url:
        said = {"moved": "not followed", "page": "not Zvonek's", "stray": "no part of an export", "silent": "timed out"}
        for name, words in said.items():
            monkeypatch.setattr(remote, "TIMEOUT_SECONDS", 0.05 if name == "silent" else 30)
            done = zvonek({"key": "zv_secret"}, "templates", "export", tmp_path / "out", "--url", f"{url}/{name}")
            assert done.exit_code == 1 and words in done.output and "zv_secret" not in done.output
        released.set()
    assert asked[:3] == ["moved", "page", "stray"] and not list(tmp_path.rglob("*.toml"))


def test_a_difference_shows_the_changed_paragraph_of_a_one_line_body():
    old = {"body": f"<h1>Hi</h1><p>Same</p><p>{'x' * 900} old</p><p>End</p>", "tags": ["a"], "gone": True}
    new = {"body": old["body"].replace(" old", " new\x1b"), "tags": ["a", "b"]}
    lines = difference(old, new)
    assert [line[:6] + line[-12:] if len(line) > 99 else line for line in lines] == [
        *("body:", "    <p>Same</p>", "  - …xxxxx old</p>", "  + …x new\\x1b</p>", "    <p>End</p>"),
        *("tags:", '    "a"', '  + "b"', "gone:", "  - true"),
    ]
