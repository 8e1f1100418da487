"""An install with very many templates."""

import re

from pipeline.authoring.editing import drafting
from templates_store.files.starters import STARTERS
from templates_store.store import versions


def test_the_list_is_paged_and_a_search_covers_every_page(site):
    with site.db.write() as conn:
        for number in range(60):
            drafting.create(conn, f"t{number:02}", next(iter(STARTERS.values())), "tests", "")
    editor = site.staff("editor")

    def keys(html):
        return re.findall(r'<code class="muted">(t\d\d)</code>', html)

    first = editor.get("/admin/templates/").text
    second = editor.get(re.search(r'href="([^"]*cursor=[^"]*)"', first)[1]).text
    assert (len(keys(first)), keys(first) + keys(second)) == (50, [f"t{number:02}" for number in range(60)])
    assert keys(editor.get("/admin/templates/?q=t59").text) == ["t59"]


def test_the_cache_of_versions_is_bounded_by_their_size(site, monkeypatch):
    keys, cache = [site.template() for _ in range(3)], versions.Versions()
    with site.db.read() as conn:
        size = len(cache.renderer(conn, keys[0], 1).compiled.model_dump_json())
        monkeypatch.setattr(versions, "CACHED_BYTES", size * 2.5)
        loaded = [cache.renderer(conn, key, 1) for key in keys]
        kept = [cache.renderer(conn, key, 1) is each for key, each in zip(keys[::-1], loaded[::-1], strict=True)]
    assert kept == [True, True, False]
